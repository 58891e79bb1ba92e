"""Extract pairs from a dictionary's etymologies."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

from curate.core.progress import log
from curate.errors import DataError
from curate.formats.dictionaries import Dictionary, Entry, Etymon
from curate.formats.dictionaries.wiktionary import get_wiktionary_code, load_wiktionary_names
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.pairs import build_pair_table
from curate.phonology.languages import LanguagePair
from curate.phonology.languages.names import find_language_code, get_language_name

INDIRECT_BORROWING_REASON = "not a direct borrowing"
# Stands for the language in messages, where a file does not give one.
UNKNOWN_LANGUAGE = "unknown"

_COLUMNS = ["donor", "recipient", "gloss", "kind", "source", "donor_romanisation"]
_QUALIFIERS = re.compile(r"\s*\(.*\)|\b(?:modern|standard|classical) ")
_NON_WORD_PARTS_OF_SPEECH = (
    "character",
    "symbol",
    "punct",
    "prefix",
    "suffix",
    "infix",
    "interfix",
    "affix",
)
_MAX_GLOSS_COUNT = 3
_MAX_REPORTED_LANGUAGES = 5


class PairLanguageResolver:
    """Recognises the pair's languages by any of their codes, or by their English names."""

    def __init__(self, pair: LanguagePair) -> None:
        self._by_name = {
            _normalise_name(name): language.code
            for language in pair
            for name in (
                get_language_name(language.code),
                *load_wiktionary_names().get(language.code, ()),
            )
        }
        self._by_code = {get_wiktionary_code(language.code): language.code for language in pair}
        self._by_code |= {language.code: language.code for language in pair}

    def resolve_code(self, name: str) -> str:
        """Return the code if `name` denotes one of the pair's languages, else ""."""
        # A proto-language has its family's code, and a suffix.
        if name.endswith("-pro"):
            return ""
        if name.endswith("."):
            return self._resolve_abbreviation(name.removesuffix("."))
        code = self._by_code.get(find_language_code(name))
        return code or self._by_name.get(_normalise_name(name), "")

    def _resolve_abbreviation(self, prefix: str) -> str:
        """Resolve `Port.` by the start of a name. `Ar.` is a code, so it is never Armenian."""
        if len(prefix) <= 2 and (code := find_language_code(prefix.lower())):
            return self._by_code.get(code, "")
        codes = {code for name, code in self._by_name.items() if name.startswith(prefix.casefold())}
        return codes.pop() if len(codes) == 1 and len(prefix) > 1 else ""


def _normalise_name(name: str) -> str:
    return _QUALIFIERS.sub("", name.casefold())


def has_etymologies(dictionary: Dictionary) -> bool:
    """Return whether any entry names a source language or is marked as a loan."""
    etyma = (etymon for entry in dictionary.entries for etymon in entry.etymology)
    return any(etymon.language or etymon.descent == "borrowed" for etymon in etyma)


def extract_etymology_pairs(dictionary: Dictionary, path: Path, pair: LanguagePair) -> Outcome:
    """A row for each word that the dictionary traces to the donor language.

    Those that were inherited, or came through a third language, are rejected.
    """
    names = PairLanguageResolver(pair)
    rows: dict[tuple[str, str], tuple[list[str], str]] = {}
    # An article has one entry for each part of speech, and is counted once.
    other_entries: dict[tuple[str, int, str], None] = {}
    for entry in dictionary.entries:
        etyma = [e for e in entry.etymology if names.resolve_code(e.language) == pair.donor.code]
        if not etyma:
            languages = (e.language for e in entry.etymology if e.descent == "borrowed")
            other_entries |= dict.fromkeys(
                (entry.headword, entry.line, language or UNKNOWN_LANGUAGE) for language in languages
            )
            continue
        # An etymology may continue with the etymon's earlier forms in the donor language.
        direct = [etymon for etymon in etyma if etymon.descent == "borrowed"]
        for etymon in direct or etyma[:1]:
            key, reason = (etymon.word, entry.headword), _get_rejection_reason(entry, etymon)
            # Each part of speech repeats the etymology.
            if key not in rows or (rows[key][1] and not reason):
                rows[key] = _build_row(entry, etymon, path), reason
    other_pair_counts = Counter(
        f"{language}-{pair.recipient.code}" for _, _, language in other_entries
    )
    report_other_languages(path, pair, len(rows), other_pair_counts)
    table = pd.DataFrame([cells for cells, _ in rows.values()], columns=_COLUMNS, dtype=str)
    if (table["donor_romanisation"] == "").all():
        del table["donor_romanisation"]
    table = build_pair_table(table, pair.donor.code, pair.recipient.code)
    return partition_rows(table, [reason for _, reason in rows.values()], table["source"].tolist())


def report_other_languages(
    path: Path, pair: LanguagePair, match_count: int, other_pair_counts: Counter[str]
) -> None:
    """Log the borrowings skipped for other pairs. Raise `DataError` if they are the only ones."""
    same_recipient = [
        name for name in other_pair_counts if name.endswith(f"-{pair.recipient.code}")
    ]
    top_pairs = Counter(
        {name: other_pair_counts[name] for name in same_recipient or other_pair_counts}
    ).most_common(_MAX_REPORTED_LANGUAGES)
    summary = ", ".join(f"{name} ({count:,})" for name, count in top_pairs)
    if other_pair_counts and not match_count:
        raise DataError(f"{path}: it has no {pair} borrowings, but {summary}")
    if other_pair_counts:
        log.info(
            "%s: passed over %d of other languages: %s", path, other_pair_counts.total(), summary
        )


def format_entry_location(entry: Entry, path: Path) -> str:
    """Return `FILE:LINE`, the `source` value of the rows built from `entry`."""
    return f"{path.name}:{entry.line}"


def get_entry_kind(entry: Entry) -> str:
    return "name" if entry.is_name else "loan"


def _build_row(entry: Entry, etymon: Etymon, path: Path) -> list[str]:
    gloss = "; ".join(entry.glosses[:_MAX_GLOSS_COUNT])
    kind, location = get_entry_kind(entry), format_entry_location(entry, path)
    return [etymon.word, entry.headword, gloss, kind, location, etymon.romanisation]


def _get_rejection_reason(entry: Entry, etymon: Etymon) -> str:
    if etymon.descent != "borrowed":
        return f"{INDIRECT_BORROWING_REASON}: {etymon.descent}"
    if not etymon.word:
        return "no donor"
    if etymon.word.startswith("*"):
        return "the donor is a reconstruction"
    return (
        f"not a word: {entry.part_of_speech}"
        if entry.part_of_speech in _NON_WORD_PARTS_OF_SPEECH
        else ""
    )
