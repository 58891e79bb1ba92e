"""BibTeX keys for a data set's sources, and the sources that attest each pair."""

import re
from collections.abc import Sequence

from curate.datasets.provenance.credits import is_pronunciation_source
from curate.datasets.review.additions import ADDED_IN_REVIEW
from curate.formats.tables.manifest import Manifest, SourceMetadata
from curate.formats.tables.pairs import DICTIONARY_SOURCE
from curate.pronunciation.resources import parse_language_files

# BibTeX counts even escaped braces, so literal braces are written as commands.
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
# The `url` field is verbatim, so it is percent-encoded instead.
_URL_ESCAPES = str.maketrans({character: f"%{ord(character):X}" for character in "\\{}"})


def assign_bibtex_keys(sources: Sequence[SourceMetadata]) -> dict[str, SourceMetadata]:
    source_by_key: dict[str, SourceMetadata] = {}
    for number, source in enumerate(sources, 1):
        key = _normalize_key(source.name) or "source"
        source_by_key[f"{key}-{number}" if key in source_by_key else key] = source
    return source_by_key


def find_reference_keys(locations: Sequence[str], manifest: Manifest) -> list[list[str]]:
    """Return, for each `source` cell in `locations`, the BibTeX keys of the pair's sources."""
    lexical_sources = {
        key: source
        for key, source in assign_bibtex_keys(manifest.sources).items()
        if not is_pronunciation_source(source)
    }
    files = [location.partition(":")[0] for location in locations]
    keys = {
        file: _find_keys_for_file(file, lexical_sources) or list(lexical_sources)
        for file in set(files)
    }
    keys[ADDED_IN_REVIEW] = []
    dictionary_keys = [
        key
        for step in manifest.get_steps()
        for file in parse_language_files(step.options.get("dictionary"))
        for key in _find_keys_for_file(file.path.name, lexical_sources)
    ]
    if dictionary_keys:
        keys[DICTIONARY_SOURCE] = list(dict.fromkeys(dictionary_keys))
    return [keys[file] for file in files]


def _find_keys_for_file(file: str, sources: dict[str, SourceMetadata]) -> list[str]:
    # `fetch` names files after their data set: ntrex.sw is from NTREX-128.
    stem = _normalize_key(re.split(r"[.-]", file)[0])
    exact_matches = [key for key, source in sources.items() if file in (source.name, *source.files)]
    return exact_matches or [key for key in sources if stem and key.startswith(stem)]


def build_bibtex_fields(source: SourceMetadata) -> dict[str, str]:
    """Return the non-empty BibTeX fields of `source`, escaped for LaTeX."""
    fields = {
        "title": source.name,
        "howpublished": source.citation,
        "note": f"{source.credit}. Licence: {source.licence}".lstrip(". "),
    }
    fields = {name: text.translate(_LATEX_ESCAPES) for name, text in fields.items()}
    fields["url"] = source.url.translate(_URL_ESCAPES)
    return {name: text for name, text in fields.items() if text}


def _normalize_key(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
