"""CoNLL-U output, with each word's tag in the MISC column."""

from collections.abc import Iterator

import regex

from curate.inference.tagging.readers import Line
from curate.inference.tagging.tagger import Tag, TaggedBatch

_ATTRIBUTES = ("Origin", "DonorLang", "Donor", "LoanProbability")
_ESCAPES = str.maketrans({"\\": "\\\\", "|": "\\p", " ": "\\s"})
_NON_WORD_TOKEN = regex.compile(r"[^\s\x1c-\x1f]*[\p{L}\p{N}]|[^\s\x1c-\x1f]")

Spans = list[tuple[int, int, int]]


def format_conllu(batch: TaggedBatch) -> str:
    """Return a sentence for each non-blank line. CoNLL-U input keeps its rows and comments."""
    attributes = list(map(_format_attributes, batch.tags))
    sentences = (
        _annotate_rows(line, spans, attributes)
        if line.conllu_rows
        else _build_rows(line, spans, batch.tags, attributes)
        for line, spans in batch.iter_lines()
        if line.conllu_rows or line.text.strip()
    )
    return "".join("\n".join(rows) + "\n\n" for rows in sentences)


def _format_attributes(tag: Tag) -> list[str]:
    values = tag.label, tag.donor_lang, tag.donor, tag.loan_probability
    return [
        f"{name}={value.translate(_ESCAPES)}"
        for name, value in zip(_ATTRIBUTES, values, strict=True)
        if value
    ]


def _annotate_rows(line: Line, spans: Spans, attributes: list[list[str]]) -> list[str]:
    rows = list(line.conllu_rows)
    row_by_start = {token.start: token.row_index for token in line.conllu_tokens}
    for start, _, tag_id in spans:
        columns, _, misc = rows[row_by_start[start]].rpartition("\t")
        items = [i for i in misc.split("|") if i.partition("=")[0] not in (*_ATTRIBUTES, "_", "")]
        rows[row_by_start[start]] = f"{columns}\t{'|'.join(items + attributes[tag_id])}"
    return rows


def _build_rows(
    line: Line, spans: Spans, tags: list[Tag], attributes: list[list[str]]
) -> Iterator[str]:
    text = line.text
    yield f"# sent_id = {line.number}"
    yield f"# text = {' '.join(text.split())}"
    for token_id, (start, end, tag_id) in enumerate(_iter_all_tokens(text, spans), 1):
        lemma, items = (tags[tag_id].lemma, attributes[tag_id]) if tag_id >= 0 else ("_", [])
        if text[end : end + 1].strip():
            items = [*items, "SpaceAfter=No"]
        yield "\t".join([str(token_id), text[start:end], lemma, *"______", "|".join(items) or "_"])


def _iter_all_tokens(text: str, spans: Spans) -> Iterator[tuple[int, int, int]]:
    """Yield `spans`, and the punctuation, numbers and URLs between them with tag ID -1."""
    offset = 0
    for start, end, tag_id in [*spans, (len(text), len(text), -1)]:
        yield from ((*match.span(), -1) for match in _NON_WORD_TOKEN.finditer(text, offset, start))
        if tag_id >= 0:
            yield start, end, tag_id
        offset = end
