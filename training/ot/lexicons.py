"""Loading of an OT model's lexicon and translations from user files."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from curate.core.atomic import compute_checksum
from curate.core.cache import compute_code_digest, get_cache_path
from curate.errors import DataError, UsageError, format_option
from curate.phonology.languages import Language
from curate.pronunciation.lexicon_reader import Lexicon
from curate.pronunciation.resources import Resources
from curate.training.ot.lexicon_index.array_cache import Arrays, load_or_build_arrays
from curate.training.ot.lexicon_index.gloss_index import GLOSS_LANGUAGE, Translations
from curate.training.ot.lexicon_index.index import LexiconIndex, load_or_build_index
from curate.training.ot.serialization import compress_value, decompress_value


def load_lexicon_index(path: Path, language: Language) -> LexiconIndex:
    """Return the cached index of `path`, a lexicon or a dictionary in any supported format."""

    def read_words() -> Lexicon:
        from curate.training.ot.headwords import read_headword_lexicon

        return read_headword_lexicon(path, language)

    return load_or_build_index(language, _compute_file_key(path), read_words, str(path))


def _load_headword_glosses(path: Path, language: Language) -> Translations:
    def read_glosses() -> Arrays:
        from curate.training.ot.headwords import read_headword_glosses

        return {"glosses": compress_value(read_headword_glosses(path, language))}

    directory = get_cache_path(f"glosses-{language.code}", language, _compute_file_key(path))
    glosses: Translations = decompress_value(
        load_or_build_arrays(directory, read_glosses)["glosses"]
    )
    return glosses


def _compute_file_key(path: Path) -> list[object]:
    from curate.formats.dictionaries import list_dictionary_files

    if not path.exists():
        raise DataError(f"{path}: there is no such file")
    checksums = [compute_checksum(file) for file in list_dictionary_files(path)]
    return [checksums, compute_code_digest("formats/dictionaries")]


def load_donor_translations(resources: Resources, donor: Language) -> Translations:
    """Merge the translations in `resources` with any glosses in the lexicon of `donor`."""
    from curate.formats.dictionaries import read_translations

    tables: list[Translations] = []
    for code, path in resources.list_translation_files():
        if code not in ("", donor.code):
            raise UsageError(
                f"{format_option('translations')} must be for the donor language "
                f"({donor.code}=FILE); got '{code}'"
            )
        tables.append(read_translations(path, donor.code, GLOSS_LANGUAGE))
    if resources.translations and not tables:
        tables.append(cast(Translations, resources.translations))
    lexicon_path = resources.lexicons.get(donor.code)
    if lexicon_path and (glosses := _load_headword_glosses(lexicon_path, donor)):
        tables.append(glosses)
    return tables[0] if len(tables) == 1 else _merge_translations(tables)


def _merge_translations(tables: Iterable[Translations]) -> Translations:
    """Merge `tables`, giving equal weight to each table that contains a word."""
    merged: dict[str, dict[str, float]] = {}
    for table in tables:
        for word, weights in table.items():
            merged_weights, total = merged.setdefault(word, {}), max(1.0, sum(weights.values()))
            for translation, weight in weights.items():
                merged_weights[translation] = merged_weights.get(translation, 0.0) + weight / total
    return merged
