"""The licence and credit of the files that `gather` reads."""

from pathlib import Path

from msgspec.structs import replace

from curate.datasets.gather.cldf import read_cldf_source
from curate.formats.dictionaries import is_word_table, read_dictionary_source
from curate.formats.dictionaries.cldf_dataset import is_cldf
from curate.formats.tables.manifest import SourceMetadata, find_manifest
from curate.phonology.languages import LanguagePair


def read_declared_source(
    path: Path, pair: LanguagePair, encoding: str, user_source: SourceMetadata
) -> SourceMetadata | None:
    """Return the terms that `path` declares, overridden by those set in `user_source`.

    Return None for a plain table, and for a file that has a manifest.
    """
    if not path.exists() or is_word_table(path) or find_manifest(path):
        return None
    declared = (
        read_cldf_source(path, pair, encoding) if is_cldf(path) else read_dictionary_source(path)
    )
    licence = declared.licence if user_source.licence == "unknown" else user_source.licence
    return replace(declared, licence=licence, credit=user_source.credit or declared.credit)
