"""Parsing of hand-written cells: notes are extracted, and each variant becomes a row.

Dictionary readers import `parse_cell`, so pandas is imported only by `expand_variants`.
"""

import re
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from curate.formats.tables.schema import get_stage_columns

if TYPE_CHECKING:
    import pandas as pd

_SPECIAL_CHARACTER = re.compile(r"[,;/~،؛、，；／\n(\[{（【0-9¹²³⁴-⁹₁-₉–—]| --? ")
_OPTIONAL_LETTERS = re.compile(r"(?<=\w)\(([^\W\d]{1,3})\)(?=\w)")  # colo(u)r
_NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|（[^（）]*）|【[^【】]*】")
# garaj – rar. An unspaced hyphen or en dash is part of the word.
_DASH_NOTE = re.compile(r"(?<=[^\s;])(?:[^\S\n]+(?:--?|–)[^\S\n]+|[^\S\n]*—)([^;\n]*)")
# bank², or bank2. In mp3, B2 and ka1fei1 the digits belong to the word.
_HOMOGRAPH_NUMBER = re.compile(r"([^\d]*[^\W\dA-Z]{3})([1-9])|(.*[^\W\d])([¹²³⁴-⁹₁-₉])")
_LABELLED_FORM = re.compile(r"[a-z]{1,5}\.(?: |$)")  # qabr, pl. qubūr
_VARIANT_SEPARATOR = re.compile(r"[;،؛、，；\n]|,(?!\d)|\s[/~]\s")
_SLASH = re.compile("[/／]")
# birou/biurou are variants, but on/off and km/h are each one expression.
_MIN_VARIANT_SIMILARITY = 0.5
_MAX_VARIANT_COUNT = 20


class ParsedCell(NamedTuple):
    forms: list[str]
    notes: list[str]


def parse_cell(text: str) -> ParsedCell:
    """Split `text` into forms and notes: `birou, biurou [rar]` has two forms and one note."""
    if not _SPECIAL_CHARACTER.search(text):
        return ParsedCell([text], [])
    spellings = [_OPTIONAL_LETTERS.sub("", text), _OPTIONAL_LETTERS.sub(r"\1", text)]
    notes = [note[1:-1].strip() for note in _NOTE.findall(spellings[0])]
    notes += [note.strip() for note in _DASH_NOTE.findall(_NOTE.sub(" ", spellings[0]))]
    forms: list[str] = []
    for spelling in dict.fromkeys(spellings):
        for variant in _split_variants(_DASH_NOTE.sub("", _NOTE.sub(" ", spelling))):
            if forms and _LABELLED_FORM.match(variant):
                notes.append(variant)
            elif homograph_match := _HOMOGRAPH_NUMBER.fullmatch(variant):
                word, number = filter(None, homograph_match.groups())
                notes.append(number)
                forms.append(word)
            else:
                forms.append(variant)
    if not 0 < len(forms) <= _MAX_VARIANT_COUNT:
        return ParsedCell([text], [])
    return ParsedCell(list(dict.fromkeys(forms)), list(filter(None, notes)))


def expand_variants(table: "pd.DataFrame") -> "pd.DataFrame":
    """Return `table` with one form per cell. Each new row has the index of its original row.

    If both sides have equally many variants they are zipped; otherwise their product is taken.
    Rows with a score are unchanged, since the whole cell (such as *Paris, Texas*) was scored.
    """
    import pandas as pd

    from curate.formats.tables.conversion import apply_schema

    needs_parsing = (table["donor"] + table["recipient"]).str.contains(_SPECIAL_CHARACTER.pattern)
    if "score" in table:
        needs_parsing &= table["score"].isna()
    positions = needs_parsing.to_numpy().nonzero()[0].tolist()
    records = table.iloc[positions].to_dict("records")
    expanded = {
        position: rows
        for position, record in zip(positions, records, strict=True)
        if (rows := _expand_row(record)) != [record]
    }
    if not expanded:
        return table
    by_position = table.reset_index(drop=True)
    new_rows = pd.DataFrame(
        [row for rows in expanded.values() for row in rows],
        index=[position for position, rows in expanded.items() for _ in rows],
    )
    result = pd.concat([by_position.drop(index=list(expanded)), new_rows]).sort_index(kind="stable")
    result.index = table.index[result.index]
    result.attrs = table.attrs
    return apply_schema(result, "pairs")


def has_ambiguous_slash(donor: str, loan: str) -> bool:
    """Return whether only one side has a slash, which may separate variants or join a phrase."""
    return bool(_SLASH.search(donor)) != bool(_SLASH.search(loan))


def _split_variants(text: str) -> list[str]:
    variants = []
    for part in _VARIANT_SEPARATOR.split(text):
        alternatives = _SLASH.split(part)
        are_similar = all(
            Levenshtein.normalized_similarity(first.strip(), second.strip())
            >= _MIN_VARIANT_SIMILARITY
            for first, second in pairwise(alternatives)
        )
        variants += alternatives if are_similar else [part]
    return [" ".join(variant.split()) for variant in variants if variant.strip()]


def _expand_row(row: dict[Any, Any]) -> list[dict[Any, Any]]:
    from curate.formats.tables.pairs import SIDES

    cells = {side: parse_cell(row[side]) for side in SIDES}
    if all(cells[side].forms == [row[side]] for side in SIDES):
        return [row]
    donors, loans = (_build_side_columns(row, side, cells[side].forms) for side in SIDES)
    pairs = zip(donors, loans, strict=True) if len(donors) == len(loans) else product(donors, loans)
    changes = {name: "" for name in get_stage_columns("align") if name in row}
    if notes := [f"{side}: {note}" for side in SIDES for note in cells[side].notes]:
        changes["note"] = "; ".join(filter(None, [row.get("note"), *notes]))
    return [row | changes | donor | loan for donor, loan in pairs]


def _build_side_columns(row: dict[Any, Any], side: str, forms: list[str]) -> list[dict[str, str]]:
    """Pair each of `forms` with its user-supplied IPA. Drop IPA generated from the whole cell."""
    if forms == [row[side]] or f"{side}_ipa" not in row:
        return [{side: form} for form in forms]
    is_given = row.get(f"{side}_ipa_source", "") in ("", "given")
    given = _VARIANT_SEPARATOR.split(row[f"{side}_ipa"]) if is_given else []
    given += [""] * len(forms)
    return [
        {side: form, f"{side}_ipa": ipa.strip()} for form, ipa in zip(forms, given, strict=False)
    ]
