"""A reviewer's corrections, as labels and edits of a word list."""

import unicodedata
from collections.abc import Mapping, Sequence

import msgspec

from curate.borrowing.detect.origin_labels import parse_origin
from curate.borrowing.detect.word_list import WordList
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin.labels import FROM_LABEL, LOAN, NATIVE, OriginLabel
from curate.core.progress import log_warnings
from curate.datasets.gather.detected import extract_citation_form
from curate.datasets.review.corrections import REJECT, REMOVE, Correction
from curate.datasets.review.word_corrections import NO_GLOSS, EntryKey, merge_word_lines
from curate.errors import DataError

REMOVED = "removed in review"


def correct_word_list(
    word_list: WordList, lines: Sequence[Correction]
) -> tuple[WordList, list[int]]:
    """Return `word_list` with the corrected glosses, and the rows that `lines` remove."""
    edits = {
        key: line
        for key, line in merge_word_lines(lines).items()
        if "gloss" in line.cells or line.decision == REMOVE
    }
    if not edits:
        return word_list, []
    glosses, entries = word_list.get_column("gloss"), dict(word_list.entries)
    removed_rows, unmatched = [], dict(edits)
    for row, cell in enumerate(word_list.get_column("word")):
        word, of_gloss = (unicodedata.normalize("NFC", text) for text in (cell, glosses[row]))
        for key in (EntryKey(word), EntryKey(word, of_gloss or NO_GLOSS)):
            if line := edits.get(key):
                unmatched.pop(key, None)
                if line.decision == REMOVE:
                    removed_rows.append(row)
                glosses[row] = line.cells.get("gloss", glosses[row])
                if row in entries and "gloss" in line.cells:
                    senses = tuple(filter(None, map(str.strip, glosses[row].split(";"))))
                    entries[row] = msgspec.structs.replace(entries[row], glosses=senses)
    log_warnings(
        [f"{line.location}: '{key.word}' matches no entry" for key, line in unmatched.items()],
        "%d more corrections match no entry",
    )
    table = word_list.table.assign(gloss=glosses) if any(glosses) else word_list.table
    return word_list._replace(table=table, entries=entries), list(dict.fromkeys(removed_rows))


def build_correction_labels(
    lines: Sequence[Correction], recipient: Vocabulary, donors: Mapping[str, Vocabulary]
) -> dict[int, OriginLabel]:
    """Return a label for each word that `lines` decide. The last line about a word wins.

    A line's language is its `origin`, else its `donor_lang`, else the first of `donors` that has
    its donor word.
    """
    by_spelling: dict[str, list[int]] = {}
    by_key: dict[str, list[int]] = {}
    for index, (spelling, key) in enumerate(zip(recipient.spellings, recipient.keys, strict=True)):
        by_spelling.setdefault(spelling, []).append(index)
        by_key.setdefault(key, []).append(index)
    donor_keys = {code: set(donor.keys) for code, donor in donors.items()} if lines else {}
    labels: dict[int, OriginLabel] = {}
    warnings = []
    for line in lines:
        if line.decision == REMOVE or "of_gloss" in line.cells:
            continue
        word, etymon = extract_citation_form(line.cells["recipient"]), line.cells.get("donor", "")
        indices = by_spelling.get(word) or by_key.get(recipient.language.to_key(word), [])
        if not indices:
            warnings.append(f"{line.location}: '{word}' matches no row")
        languages = (
            code
            for code, keys in donor_keys.items()
            if etymon and donors[code].language.to_key(etymon) in keys
        )
        language = line.cells.get("donor_lang") or next(languages, "")
        if label := _to_label(line, language, recipient.language.code):
            labels |= dict.fromkeys(indices, label)
    log_warnings(warnings, "%d more corrections match no row")
    return {index: label for index, label in labels.items() if label != OriginLabel()}


def parse_origin_label(line: Correction, donor_language: str, recipient_code: str) -> OriginLabel:
    """Return the label of `line`'s `origin`, with its `donor` only if that is `donor_language`."""
    try:
        origin = parse_origin(line.cells["origin"], {recipient_code}, set())
    except ValueError as error:
        raise DataError(f"{line.location}:origin: {error}") from None
    listed_etymon = line.cells.get("donor", "") if origin == donor_language else ""
    etymon = line.cells.get("new_donor") or listed_etymon
    return OriginLabel(origin, FROM_LABEL, "" if origin == NATIVE else etymon)


def _to_label(line: Correction, language: str, recipient_code: str) -> OriginLabel | None:
    """Return None for a line that decides nothing, and an empty label for one that revokes."""
    if line.cells.get("origin"):
        return parse_origin_label(line, language, recipient_code)
    if line.decision == REJECT:
        return OriginLabel(rejected_donor=language)
    if line.decision:
        etymon = line.cells.get("new_donor") or line.cells.get("donor", "")
        return OriginLabel(language or LOAN, FROM_LABEL, etymon)
    return OriginLabel() if line.revokes_decision else None
