"""The origin of single words. Listed words need neither pandas nor the search by sound."""

import re
from collections.abc import Sequence

from curate.borrowing.saved.model import MIN_STEM_LENGTH_WITH_SEARCH, OriginModel
from curate.formats.tables.origins import ORIGIN_COLUMNS, PROBABILITY_COLUMNS
from curate.pronunciation.resources import Resources

COLUMNS = ("word", "gloss", "lemma", "verdict", *ORIGIN_COLUMNS, "resolved_by", "reason")
LOAN_THRESHOLD = 0.5


def look_up_rows(
    model: OriginModel, queries: Sequence[tuple[str, str]], resources: Resources
) -> list[list[object]]:
    """Return `COLUMNS` for each (word, gloss). A missing probability is None."""
    rows, methods = model.find_rows([word for word, _ in queries], MIN_STEM_LENGTH_WITH_SEARCH)
    cells_by_query: dict[tuple[str, str], dict[str, str]] = {}
    for query, row, method in zip(queries, rows.tolist(), methods, strict=True):
        if row >= 0:
            cells = model.get_row(_select_homograph(model, row, query[1]))
            cells_by_query[query] = cells | {"lemma": cells["word"], "resolved_by": method}
    if unlisted := [query for query in dict.fromkeys(queries) if query not in cells_by_query]:
        from curate.inference.origins.unlisted_rows import describe_unlisted_words

        described = describe_unlisted_words(model, unlisted, resources)
        cells_by_query.update(zip(unlisted, (word.cells for word in described), strict=True))
    return [_build_row(*query, cells_by_query[query]) for query in queries]


def get_verdict(cells: dict[str, str]) -> str:
    """Return `loan`, `native`, or "" for a word without a `loan_probability`."""
    if not cells.get("loan_probability"):
        return ""
    return "loan" if float(cells["loan_probability"]) >= LOAN_THRESHOLD else "native"


def _select_homograph(model: OriginModel, row: int, gloss: str) -> int:
    """Return the homograph whose gloss shares most content words with `gloss`; `row` wins ties."""
    if not gloss:
        return row
    language = model.gloss_language

    def extract_words(text: str) -> set[str]:
        return set(re.findall(r"\w+", language.to_key(text))) - set(language.function_words.split())

    words = extract_words(gloss)
    return max(
        [row, *model.list_homographs(row)],
        key=lambda other: len(words & extract_words(model.get_row(other)["gloss"])),
    )


def _build_row(word: str, gloss: str, cells: dict[str, str]) -> list[object]:
    """A native word's best guess at a donor is omitted, since it is not the word's origin."""
    verdict = get_verdict(cells)
    cells = cells | {"word": word, "gloss": gloss or cells.get("gloss", ""), "verdict": verdict}
    if verdict == "native":
        cells |= {name: "" for name in ORIGIN_COLUMNS if "donor" in name or name == "route"}
    texts = (" ".join(cells.get(name, "").split()) for name in COLUMNS)
    return [
        (float(text) if text else None) if name in PROBABILITY_COLUMNS else text
        for name, text in zip(COLUMNS, texts, strict=True)
    ]
