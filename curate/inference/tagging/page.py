"""A self-contained HTML page that highlights loans, foreign words and names."""

from html import escape

from curate.inference.tagging.summary import SUMMARY_COLUMNS, TagSummary
from curate.inference.tagging.tagger import NATIVE, Tag, TaggedBatch

_STYLE = """
body { display: flex; flex-direction: column; max-width: 50rem; margin: 2rem auto;
  padding: 0 1rem; font: 1rem/1.7 system-ui, sans-serif; }
header { order: -1; margin-bottom: 1.5rem; }
p { margin: 0 0 .5rem; white-space: pre-wrap; overflow-wrap: anywhere; }
th, td { padding: 0 1rem 0 0; text-align: left; }
:is(th, td):nth-child(n+3) { text-align: right; }
.loan { background: #ffe3a3; text-decoration: underline; }
.foreign { background: #c4e3ff; font-style: italic; }
.name { background: #e6e6e6; }
"""


def format_page_start(language_code: str) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Word origins</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
        f'<main lang="{escape(language_code)}">\n'
    )


def format_paragraphs(batch: TaggedBatch) -> str:
    """Return a paragraph for each non-blank line."""
    elements, parts = list(map(_format_token, batch.tags)), []
    for line, spans in batch.iter_lines():
        if line.text.strip():
            parts.append(f'<p id="line-{line.number}" dir="auto">')
            offset = 0
            for start, end, tag_id in spans:
                parts += escape(line.text[offset:start]), elements[tag_id]
                offset = end
            parts += escape(line.text[offset:]), "</p>\n"
    return "".join(parts)


def format_page_end(summary: TagSummary) -> str:
    """Return the summary, which is written last and displayed first. It is also the legend."""
    header = "".join(f"<th>{name}</th>" for name in SUMMARY_COLUMNS)
    rows = "".join(
        f'<tr><td><span class="{label}">{label}</span></td>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>\n"
        for label, *cells in summary.format_cells()
    )
    return (
        f"</main>\n<header>\n<h1>Word origins</h1>\n<table>\n<tr>{header}</tr>\n{rows}</table>\n"
        "</header>\n</body>\n</html>\n"
    )


def _format_token(tag: Tag) -> str:
    if tag.label == NATIVE:
        return escape(tag.token)
    title = " ".join(filter(None, [tag.label, tag.donor_lang, tag.donor, tag.loan_probability]))
    return f'<mark class="{tag.label}" title="{escape(title)}">{escape(tag.token)}</mark>'
