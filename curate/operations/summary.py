"""Counts and shares of origins."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.errors import UsageError, format_option
from curate.operations.decorator import operation
from curate.operations.options import DEFAULT_ENCODING, Encoding, Option, ensure_list
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    import pandas as pd

    from curate.datasets.provenance.job import Job
    from curate.publishing.summary.summary import Summary


@operation
def summarize(
    table: "pd.DataFrame | str | Path",
    path: "str | Path | Job | None" = None,
    *,
    by: Annotated[
        Sequence[str],
        Option(
            "Count within each value of this column, such as semantic_field or part_of_speech.",
            typed_as=list[str],
            metavar="COLUMN",
        ),
    ] = (),
    format: Annotated[
        str | None,
        Option(
            "The output format: tsv, latex or html.  [default: from the output's suffix, or tsv]",
            choices="publishing.summary.render:FORMATS",
        ),
    ] = None,
    plots: Annotated[
        Sequence[str],
        Option(
            "Also save a chart beside the output, in this format: svg or pdf.",
            typed_as=list[str],
            choices="publishing.report.page:PLOT_FORMATS",
            noun="plot format",
        ),
    ] = (),
    all_rows: Annotated[
        bool, Option("Also count derivatives, inflected forms and duplicate words.")
    ] = False,
    gloss_language: Annotated[str, Option("The language of the glosses.", metavar="LANG")] = "en",
    encoding: Encoding = DEFAULT_ENCODING,
) -> "Summary":
    """Count the words of each origin, with shares and 95% intervals.

    Parameters
    ----------
    table : DataFrame or path
        The output of `detect`, or a list with an `origin` column.
    path : path, optional
        The output file. The uncounted rows and a manifest are written beside it.

    Returns
    -------
    table : DataFrame
        A row for each group and origin, with its count, share and interval.
    rows : Outcome
        The rows that were counted, with their concepts and semantic fields, and those that were
        not.

    Raises
    ------
    DataError
        If the table has no origins, or an invalid one.
    UsageError
        If `by` names no column, or `plots` is given without `path`.

    Examples
    --------
    >>> words = pd.DataFrame({"gloss": ["book", "pen", "water"], "origin": ["ar", "ar", "native"]})
    >>> counts, rows = api.summarize(words, by="semantic_field")
    >>> counts[["semantic_field", "origin", "count"]].values.tolist()
    [['Speech and language', 'ar', 2], ['The physical world', 'native', 1]]
    """
    from curate.core.progress import log
    from curate.datasets.provenance.job import create_table_job, get_output_path
    from curate.publishing.summary.render import resolve_format, write_summary
    from curate.publishing.summary.summary import build_summary, describe_coverage, read_origins

    if plots and path is None:
        raise UsageError(f"{format_option('plots')} requires an output file")
    if isinstance(table, str | Path):
        table = read_origins(Path(table), encoding)
    summary = build_summary(table, ensure_list(by), gloss_language, all_rows=all_rows)
    for sentence in describe_coverage(summary.rows.kept):
        log.info(sentence)
    if path is not None:
        file_format = resolve_format(format, get_output_path(path))
        options = {"by": ensure_list(by), "all_rows": all_rows, "gloss_language": gloss_language}
        job = create_table_job("summarize", table, path, Resources(), is_directory=False, **options)
        job.save(
            lambda staged_path: write_summary(
                summary, staged_path, file_format, ensure_list(plots)
            ),
            summary.rows,
        )
    return summary
