"""Exports, the report, and the table of adaptations. Each takes pairs, or `detect`'s output."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from curate.operations.decorator import operation
from curate.operations.options import (
    Corrections,
    DataFrame,
    Kinds,
    Lexicons,
    ModelOrFile,
    Option,
    ensure_list,
)
from curate.operations.queries import assign_model_names, resolve_model
from curate.operations.tables import split
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    import pandas as pd

    from curate.datasets.provenance.job import Job
    from curate.formats.tables.outcome import Outcome
    from curate.publishing.export.adaptation_table import Adaptations


Title = Annotated[str, Option("The data set's name.  [default: from its languages]")]
Forms = Annotated[
    "pd.DataFrame | str | Path | None",
    Option(
        "The table of each entry's surface forms.  [default: the one written by mining]",
        typed_as=Path,
    ),
]
DetectedPair = Annotated[
    str | None,
    Option(
        "Report only this pair's loans from an origin table.  [default: every word]",
        metavar="DONOR-RECIPIENT",
    ),
]
SelectedPair = Annotated[
    str | None,
    Option(
        "Use only this pair's loans from an origin table.  [default: every donor]",
        metavar="DONOR-RECIPIENT",
    ),
]


@operation
def export(
    table: DataFrame,
    path: "str | Path | Job",
    format: Annotated[
        str | None,
        Option(
            "The output format. A file: tsv, parquet, jsonl, xlsx, lingpy, wikipron, three-group "
            "(TSV or .npz), otsoft "
            "or praat. A directory: datapackage, hf or cldf.  [default: from the file suffix]",
            choices="publishing.export.formats:FORMATS",
        ),
    ] = None,
    *,
    kinds: Kinds = (),
    splits: Annotated[
        Sequence[str],
        Option(
            "Use only rows of this split: train, dev or test.",
            flag="split",
            typed_as=list[str],
            choices="formats.tables.pairs:SPLITS",
        ),
    ] = (),
    min_score: Annotated[
        float | None,
        Option("Exclude pairs with a lower score, unless accepted in review.", lowest=0, highest=1),
    ] = None,
    examples: Annotated[bool, Option("Include the example sentences quoted from corpora.")] = True,
    columns: Annotated[
        Sequence[str],
        Option(
            "Also export this user-defined column.  [default: only curate's columns]",
            flag="column",
            typed_as=list[str],
        ),
    ] = (),
    all_columns: Annotated[bool, Option("Also export all user-defined columns.")] = False,
    model: Annotated[
        "ModelOrFile | None", Option("The OT model, for otsoft and praat.", typed_as=Path)
    ] = None,
    corrections: Corrections = None,
    lexicons: Lexicons = None,
    title: Title = "",
    licence: Annotated[
        str, Option("The licence to publish under.  [default: what the sources require]")
    ] = "",
    credit: Annotated[str, Option("The attribution for sources that have none.")] = "",
    authors: Annotated[
        Sequence[str], Option("An author of the data set.", flag="author", typed_as=list[str])
    ] = (),
    citation: Annotated[str, Option("The citation for the data set.")] = "",
    forms: Forms = None,
    pair: SelectedPair = None,
) -> "Outcome":
    """Write a pair table or an origin table in a format that other tools read.

    Parameters
    ----------
    table : DataFrame
        A pair table, or an origin table from `detect`. An origin table is exported whole, unless
        `pair`, `kinds`, `splits`, `forms` or the format requires pairs.
    path : path
        The output file or directory. The rejected rows and a manifest are written beside it.
    model : Model or path

    Returns
    -------
    Outcome
        The rows that were written, and those that were excluded.

    Raises
    ------
    DataError
        If the table is invalid.
    UsageError
        If the format is unknown, or the output would replace an input.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> len(api.export(pairs, "pairs.parquet").kept)
    3
    """
    from curate.datasets.provenance.job import create_table_job, get_output_path
    from curate.formats.tables.outcome import keep_all_rows
    from curate.publishing.export import export_table
    from curate.publishing.export.dataset import Publication
    from curate.publishing.export.formats import resolve_format
    from curate.publishing.export.input import extract_pairs, is_origin_table

    file_format = resolve_format(format, get_output_path(path))
    requires_pairs = bool(pair or kinds or splits or model) or forms is not None
    is_whole = is_origin_table(table) and file_format.holds_origins and not requires_pairs
    outcome = keep_all_rows(table) if is_whole else extract_pairs(table, pair)
    resources = Resources(lexicons, corrections=corrections)
    job = create_table_job(
        "export",
        table,
        path,
        resources,
        is_directory=file_format.is_directory,
        model=_select_paths([model]),
        forms=_select_paths([forms]),
        format=format,
        credit=credit,
    )
    if splits and "split" not in outcome.kept:
        outcome = outcome.apply_stage(split)
    columns = list(map(str, outcome.kept.columns)) if all_columns else ensure_list(columns)
    selection = export_table.ExportSelection(
        ensure_list(kinds), ensure_list(splits), min_score, examples, columns
    )
    publication = Publication(title, licence, ensure_list(authors), citation)
    if is_whole:
        from curate.publishing.export.export_origins import export_origins

        return export_origins(table, job, file_format, selection, resources, publication)
    return export_table.export_pairs(
        outcome,
        Path(forms) if isinstance(forms, str) else forms,
        job,
        file_format,
        selection,
        resources,
        model=resolve_model(model) if model else None,
        publication=publication,
    )


@operation
def report(
    table: DataFrame,
    path: "str | Path | Job",
    *,
    models: Annotated[
        Mapping[str, ModelOrFile] | Sequence[ModelOrFile],
        Option("A model to include in the report.", flag="model", typed_as=list[Path]),
    ] = (),
    corrections: Corrections = None,
    lexicons: Lexicons = None,
    plots: Annotated[
        Sequence[str],
        Option(
            "Also save the plots beside the report, in this format: svg or pdf.",
            typed_as=list[str],
            choices="publishing.report.page:PLOT_FORMATS",
            noun="plot format",
        ),
    ] = (),
    title: Title = "",
    forms: Forms = None,
    pair: DetectedPair = None,
) -> "Outcome":
    """Write a self-contained HTML page for reviewing origins or pairs and inspecting models.

    Parameters
    ----------
    table : DataFrame
        A pair table, or the output of `detect`.
    path : path
        The output file.
    models : list of Model or path, or a dict of these by name

    Returns
    -------
    Outcome
        The rows that are listed, and those that were rejected in review.

    Raises
    ------
    DataError
        If the table or a model is invalid.
    UsageError
        If an option is invalid, or the output would replace an input.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> len(api.report(pairs, "report.html").kept)
    3
    """
    from curate.datasets.provenance.job import create_table_job
    from curate.publishing.export.input import extract_pairs
    from curate.publishing.report import build, origins, page

    page.validate_plot_formats(ensure_list(plots))
    is_whole_language = not (pair or models) and origins.is_single_language_origin_table(table)
    outcome = None if is_whole_language else extract_pairs(table, pair)
    models_by_name = (
        models if isinstance(models, Mapping) else assign_model_names(ensure_list(models))
    )
    resources = Resources(lexicons, corrections=corrections)
    job = create_table_job(
        "report",
        table,
        path,
        resources,
        model=_select_paths(models_by_name.values()),
        forms=_select_paths([forms]),
    )
    if outcome is None:
        return origins.build_origin_report(table, job, resources, ensure_list(plots), title)
    loaded_models = {name: resolve_model(model) for name, model in models_by_name.items()}
    forms = Path(forms) if isinstance(forms, str) else forms
    return build.build_report(
        outcome, forms, job, loaded_models, resources, ensure_list(plots), title
    )


@operation
def adaptations(
    table: "pd.DataFrame | Sequence[pd.DataFrame]",
    *,
    kinds: Annotated[
        Sequence[str],
        Option(
            "Count rows of this kind.  [default: loan]",
            flag="kind",
            typed_as=list[str],
            choices="formats.tables.pairs:KINDS",
        ),
    ] = (),
    corrections: Corrections = None,
    lexicons: Lexicons = None,
    pair: SelectedPair = None,
    digest: Annotated[
        bool, Option("List only each donor's main sound changes, with their exceptions.")
    ] = False,
    max_changes: Annotated[
        int, Option("The number of sound changes per donor in the digest.", lowest=1)
    ] = 12,
    wide: Annotated[bool, Option("Use wide format, with one group of columns per donor.")] = False,
) -> "Adaptations":
    """Count how each donor segment is adapted in each context, over distinct loanwords.

    Parameters
    ----------
    table : DataFrame or list of DataFrame
        A pair table, one for each of several donors, or an origin table from `detect`.

    Returns
    -------
    table : DataFrame
        The counts, shares and examples by segment and context. For several tables or an origin
        table, it starts with `donor_lang` and `recipient_lang`.
    rows : Outcome
        The rows that were counted, and those that were not.

    Raises
    ------
    DataError
        If the table is invalid.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> counts, rows = api.adaptations(pairs)
    >>> "ʌ" in set(counts["segment"])
    True
    """
    from curate.publishing.export.adaptation_table import AdaptationConfig, count_adaptations

    tables: list[Any] = list(table) if isinstance(table, list | tuple) and table else [table]
    config = AdaptationConfig(pair, ensure_list(kinds), max_changes if digest else None, wide)
    return count_adaptations(tables, config, Resources(lexicons, corrections=corrections))


def _select_paths(values: Iterable[object]) -> list[Path]:
    """Return the values that are file paths, omitting in-memory objects."""
    return [Path(value) for value in values if isinstance(value, str | Path)]
