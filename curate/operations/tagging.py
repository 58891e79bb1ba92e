"""Tagging of running text with an origin model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import DEFAULT_ENCODING, Encoding, Option
from curate.operations.queries import resolve_origin_model

if TYPE_CHECKING:
    import pandas as pd

    from curate.borrowing.saved.model import OriginModel
    from curate.inference.tagging.summary import TagSummary
    from curate.inference.tagging.tagger import TaggedBatch


@operation
def tag(
    model: "OriginModel | str | Path",
    text: str | Path | Iterable[str],
    *,
    input_format: Annotated[
        str | None,
        Option(
            "The input's format: text, jsonl or conllu.  [default: from its name or content]",
            choices="inference.tagging.readers:INPUT_FORMATS",
            metavar="FORMAT",
        ),
    ] = None,
    text_field: Annotated[
        str, Option("The field of a JSON Lines record that holds the text.", metavar="NAME")
    ] = "text",
    conllu: Annotated[
        str | Path | None,
        Option("Also write CoNLL-U, with the tags in the MISC column.", typed_as=Path),
    ] = None,
    html: Annotated[
        str | Path | None, Option("Also write the highlighted text as HTML.", typed_as=Path)
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> "pd.DataFrame":
    r"""Label each word token of a text as native, loan, foreign or name.

    Parameters
    ----------
    model : OriginModel or path
        An origin model, from `detect` with `save`.
    text : path or iterable of str
        A file of plain text, JSON Lines or CoNLL-U, or its lines.

    Returns
    -------
    DataFrame
        One row per word token: `line`, `start`, `end`, `token`, `lemma`, `label`, `donor_lang`,
        `donor` and `loan_probability`. `attrs["summary"]` is a list of records with each origin's
        share of the tokens and types.

    Raises
    ------
    DataError
        If `model` or `text` is unreadable.
    UsageError
        If `model` is not an origin model, or an output would overwrite an input.

    Examples
    --------
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\nخبر\tx a b a r\n", "utf-8")
    >>> words = pd.DataFrame({"word": ["kitabu", "maji"], "origin": ["ar", "native"]})
    >>> _ = api.detect(words, language="sw", donors={"ar": "ar.tsv"}, save="sw.model")
    >>> api.tag("sw.model", ["Maji, kitabu."])["label"].tolist()
    ['native', 'loan']
    """
    from curate.inference.tagging.summary import SUMMARY_COLUMNS, TagSummary
    from curate.inference.tagging.table import build_table

    summary = TagSummary()
    table = build_table(
        stream_tags(model, text, summary, input_format, text_field, conllu, html, encoding)
    )
    table.attrs["summary"] = [
        dict(zip(SUMMARY_COLUMNS, row, strict=True)) for row in summary.compute_rows()
    ]
    return table


def stream_tags(
    model: "OriginModel | str | Path",
    text: str | Path | Iterable[str],
    summary: "TagSummary",
    input_format: str | None,
    text_field: str,
    conllu: str | Path | None,
    html: str | Path | None,
    encoding: str,
) -> Iterator["TaggedBatch"]:
    """Return the rows of `tag` as a lazy sequence of batches, which updates `summary`."""
    from curate.datasets.provenance.destination import check_no_input_overwritten
    from curate.inference.tagging.outputs import write_annotations
    from curate.inference.tagging.readers import read_lines
    from curate.inference.tagging.tagger import tag_lines

    origin_model = resolve_origin_model(model)
    inputs = [Path(source) for source in (model, text) if isinstance(source, str | Path)]
    for output in filter(None, (conllu, html)):
        check_no_input_overwritten(Path(output), inputs)
    batches = tag_lines(origin_model, read_lines(text, input_format, text_field, encoding))
    return write_annotations(batches, summary, origin_model.language.code, conllu, html)
