"""The summary that is printed after a recipe has run."""

from itertools import islice
from pathlib import Path

from curate.cli.recipes.recipe import RecipeStep
from curate.core.text_table import format_columns
from curate.formats.tables.manifest import read_manifest
from curate.formats.tables.pairs import read_pairs

_PREVIEWED_COMMANDS = ("predict", "donors", "explain")
_MAX_PREVIEW_LINES = 24
_MAX_PREVIEW_LOANS = 10
_LOANS_PER_DONOR = 3
_LOAN_COLUMNS = ("recipient", "donor", "gloss")
_MAX_CELL_LENGTH = 40


def print_summary(step_statuses: list[tuple[RecipeStep, str]]) -> None:
    """Print each step's result and status, then a preview of loans, origins and query outputs."""
    rows = [
        (step.command, _format_step_result(step), status, str(step.output or ""))
        for step, status in step_statuses
    ]
    print("", *format_columns(rows, right_aligned=(1, 2)), sep="\n")
    for step, _ in step_statuses:
        if step.output and step.command == "mine-bitext":
            _print_section("The first loans", _format_first_loans(step.output))
        elif step.output and step.command == "detect":
            _print_origins(step.output)
        elif step.output and step.command in _PREVIEWED_COMMANDS:
            lines = step.output.read_text("utf-8").splitlines()
            _print_section(
                step.output.name,
                [*lines[:_MAX_PREVIEW_LINES], "…"] if lines[_MAX_PREVIEW_LINES:] else lines,
            )


def _format_step_result(step: RecipeStep) -> str:
    manifest = read_manifest(step.output) if step.output else None
    if manifest and manifest.facts.get("words") and "accuracy" in manifest.facts:
        return f"accuracy {manifest.facts['accuracy']:.1f}% of {manifest.facts['words']:,} words"
    if not manifest or manifest.kept is None:
        return ""
    return f"{manifest.kept:,} of {manifest.kept + sum(manifest.rejected.values()):,} rows"


def _format_first_loans(path: Path) -> list[str]:
    table = read_pairs(path)
    loans = table[table["kind"] == "loan"].filter(_LOAN_COLUMNS).itertuples(index=False)
    rows = [
        [cell[:_MAX_CELL_LENGTH] for cell in loan] for loan in islice(loans, _MAX_PREVIEW_LOANS)
    ]
    return format_columns(rows)


def _print_origins(path: Path) -> None:
    """Print the share of each origin, and a few loans from each of the main donors."""
    from curate.publishing.summary.counts import count_origins
    from curate.publishing.summary.examples import select_example_loans
    from curate.publishing.summary.layout import build_print_table, list_main_donors
    from curate.publishing.summary.origins import get_origin_name
    from curate.publishing.summary.summary import read_origins

    table = read_origins(path, "utf-8")
    counts = count_origins(table).table
    if counts.empty:
        return
    header, body, footer, _ = build_print_table(counts)
    predicted_count = counts["predicted_count"].sum()
    _print_section(
        f"Origins ({predicted_count:,} predicted by the model; derivatives count once)",
        format_columns([header, *body, *footer], right_aligned=(1, 2, 3)),
    )
    loans = [
        [word, get_origin_name(donor), etymon, gloss[:_MAX_CELL_LENGTH]]
        for donor in list_main_donors(counts)
        for word, etymon, gloss in select_example_loans(table, donor, _LOANS_PER_DONOR).to_numpy()
    ]
    _print_section("Some loans", format_columns(loans))


def _print_section(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{title}:", *(f"  {line}" for line in lines), sep="\n")
