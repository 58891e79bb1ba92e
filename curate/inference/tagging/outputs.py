"""Streaming of tagged batches to the optional CoNLL-U and HTML files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from curate.core.atomic import stage_output
from curate.errors import UsageError
from curate.inference.tagging import page
from curate.inference.tagging.conllu import format_conllu
from curate.inference.tagging.summary import TagSummary
from curate.inference.tagging.tagger import TaggedBatch


def write_annotations(
    batches: Iterable[TaggedBatch],
    summary: TagSummary,
    language_code: str,
    conllu: str | Path | None,
    html: str | Path | None,
) -> Iterator[TaggedBatch]:
    """Yield each batch after adding it to `summary` and to the files `conllu` and `html`.

    The files are moved to their paths only when `batches` is exhausted.
    """
    if conllu and html and Path(conllu).resolve() == Path(html).resolve():
        raise UsageError(f"{html} is named for two outputs")
    with ExitStack() as stack:
        conllu_stream, html_stream = (
            stack.enter_context(_open_staged(Path(path))) if path else None
            for path in (conllu, html)
        )
        if html_stream:
            html_stream.write(page.format_page_start(language_code))
        for batch in batches:
            summary.add_batch(batch)
            if conllu_stream:
                conllu_stream.write(format_conllu(batch))
            if html_stream:
                html_stream.write(page.format_paragraphs(batch))
            yield batch
        if html_stream:
            html_stream.write(page.format_page_end(summary))


@contextmanager
def _open_staged(path: Path) -> Iterator[TextIO]:
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} exists and is not a regular file")
    with stage_output(path) as staged, staged.open("w", encoding="utf-8", newline="") as stream:
        yield stream
