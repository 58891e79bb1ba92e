"""Concepticon concepts and semantic fields of glosses.

pysem maps glosses to concepts but has no fields. Those are read from pyconcepticon's data.
"""

import csv
from collections import Counter, defaultdict
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, NamedTuple

import pandas as pd

from curate.core.cache import compute_code_digest, get_cache_path, memoize_on_disk
from curate.core.package_data import get_package_directory
from curate.errors import UsageError, format_invalid_choice
from curate.publishing.summary.glosses import GlossTerm, get_head_noun, iter_terms, list_spellings
from curate.publishing.summary.origins import get_cells

_ENGLISH = "en"
# Not a public interface of pyconcepticon, whose version is therefore pinned.
_CONCEPTICON_PATH = "test_repos/concepticondata/concepticon.tsv"
_PARTS_OF_SPEECH = {
    **dict.fromkeys(("noun", "n"), "noun"),
    **dict.fromkeys(("verb", "v"), "verb"),
    **dict.fromkeys(("adjective", "adj"), "adj"),
    **dict.fromkeys(("name", "proper noun", "propn"), "name"),
}
# The forms in which concept lists cite a word.
_CITATION_FORMATS = {"noun": ("{}", "the {}"), "verb": ("{}", "to {}"), "adj": ("{}",)}
# The vote of a term without a field, which keeps a minor synonym from deciding alone.
_NO_FIELD_WEIGHT = 1 / 3
# The head noun of a definition needs this many concept lists; a rarer concept may be a minor sense.
_MIN_HEAD_FREQUENCY = 5
# Each sense's votes are this fraction of the previous sense's.
_SENSE_DECAY = 0.4


class Concept(NamedTuple):
    """A field is "" if unknown. A gloss may have a semantic field but no concept."""

    concepticon_id: str = ""
    concepticon_gloss: str = ""
    semantic_field: str = ""


CONCEPT_COLUMNS = Concept._fields


def get_semantic_fields(table: pd.DataFrame, gloss_language: str = _ENGLISH) -> list[str]:
    """Return each row's semantic field, or "" if it has none."""
    return get_cells(find_concepts(table, gloss_language), "semantic_field")


def find_concepts(table: pd.DataFrame, gloss_language: str = _ENGLISH) -> pd.DataFrame:
    """Return `CONCEPT_COLUMNS` for each row, from its `concepticon_id` or else its `gloss`.

    If `table` has its own `semantic_field` values, that column is returned unchanged, because it
    may follow another classification.
    """
    if gloss_language != _ENGLISH and gloss_language not in _load_mappings():
        raise UsageError(format_invalid_choice("gloss language", gloss_language, _load_mappings()))
    columns = (get_cells(table, name) for name in ("concepticon_id", "gloss", "part_of_speech"))
    keys = list(map("\t".join, zip(*columns, strict=True)))

    def match_row(key: str) -> str:
        concept_id, gloss, category = key.split("\t")
        return "\t".join(_find_concept(concept_id, gloss, category, gloss_language))

    versions = map(version, ("pysem", "pyconcepticon"))
    path = get_cache_path(
        "concepts.sqlite", compute_code_digest("publishing/summary"), gloss_language, *versions
    )
    concepts = memoize_on_disk(path, list(dict.fromkeys(keys)), match_row, "Matching concepts")
    rows = [concepts[key].split("\t") for key in keys]
    result = pd.DataFrame(rows, table.index, CONCEPT_COLUMNS, dtype=str)
    if any(fields := get_cells(table, "semantic_field")):
        result["semantic_field"] = fields
    return result


def _find_concept(concept_id: str, gloss: str, category: str, language: str) -> Concept:
    # pandas reads a column of integers with gaps as floats.
    if concept := _load_concepts().get(concept_id.removesuffix(".0")):
        field = concept.semantic_field or _match_gloss(gloss, category, language).semantic_field
        return concept._replace(semantic_field=field)
    return _match_gloss(gloss, category, language)


def _match_gloss(gloss: str, category: str, language: str) -> Concept:
    """Return the field with a majority of the terms' votes, and the first concept in it."""
    part_of_speech = _PARTS_OF_SPEECH.get(category.casefold(), "")
    terms = list(iter_terms(gloss))
    matches = [_match_term(term, part_of_speech, language) for term in terms]
    votes: defaultdict[str, float] = defaultdict(float)
    for term, match in zip(terms, matches, strict=True):
        weight = 1 if match.semantic_field else _NO_FIELD_WEIGHT
        votes[match.semantic_field] += weight * _SENSE_DECAY**term.sense_index
    field = next((name for name, vote in votes.items() if 2 * vote > sum(votes.values())), "")
    if any(votes) and not field:
        return Concept()
    concepts = (m for m in matches if m.concepticon_id and m.semantic_field == field)
    concept = next(concepts, Concept(semantic_field=field))
    if field or not terms or language != _ENGLISH:
        return concept
    # A definition is in the field of its head noun, but is not that noun's concept.
    if (terms[0].part_of_speech or part_of_speech) in ("", "noun") and part_of_speech != "name":
        field = _find_head_field(get_head_noun(terms[0].text))
    return concept._replace(semantic_field=field)


def _find_head_field(head: str) -> str:
    """Return the field of the English word `head`, or "" unless it is a frequently listed noun."""
    concept, frequency = _look_up_concept(head, "noun", _ENGLISH)
    categories = {row[0]: row[3] for row in _load_mappings()[_ENGLISH].get(head, ())}
    is_noun = categories.get(concept.concepticon_id) == "noun"
    return concept.semantic_field if is_noun and frequency >= _MIN_HEAD_FREQUENCY else ""


def _match_term(term: GlossTerm, row_part_of_speech: str, language: str) -> Concept:
    # A proper name such as `Turkey` must not match the common noun.
    if row_part_of_speech == "name":
        return Concept()
    for text in list_spellings(term.text, strip_plural=language == _ENGLISH):
        concept, _ = _look_up_concept(text, term.part_of_speech or row_part_of_speech, language)
        if concept.concepticon_id:
            return concept
    return Concept()


@lru_cache(maxsize=1 << 16)
def _look_up_concept(text: str, part_of_speech: str, language: str) -> tuple[Concept, int]:
    """Return the concept that the most concept lists gloss as `text`, and their number."""
    mappings = _load_mappings()[language]
    frequencies: Counter[str] = Counter()
    for citation_format in _CITATION_FORMATS.get(part_of_speech, ("{}", "the {}")):
        for key, name, frequency, category, _ in mappings.get(citation_format.format(text), ()):
            if part_of_speech and _PARTS_OF_SPEECH.get(category) not in (None, part_of_speech):
                continue
            # One list's English gloss may be a misprint or a loose translation.
            if frequency > 1 or language != _ENGLISH or text.upper() in name:
                frequencies[key] += frequency
    for key, frequency in frequencies.most_common(1):
        return _load_concepts()[key], frequency
    return Concept(), 0


@cache
def _load_mappings() -> Any:
    """Return pysem's rows of (ID, concept gloss, frequency, category, …) by language and gloss."""
    from pysem.data import get_concepticon  # slow to import, and not needed with a warm cache

    return get_concepticon()


@cache
def _load_concepts() -> dict[str, Concept]:
    fields = _read_concept_fields()
    glosses = {
        row[0]: row[1]
        for mappings in _load_mappings().values()
        for rows in mappings.values()
        for row in rows
    }
    return {key: Concept(key, gloss, fields.get(key, "")) for key, gloss in glosses.items()}


def _read_concept_fields() -> dict[str, str]:
    """Return the semantic field of each Concepticon ID."""
    path = get_package_directory("pyconcepticon") / _CONCEPTICON_PATH
    with path.open(encoding="utf-8", newline="") as stream:
        return {row["ID"]: row["SEMANTICFIELD"] for row in csv.DictReader(stream, delimiter="\t")}
