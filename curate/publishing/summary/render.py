"""A summary as TSV, a LaTeX table or an HTML page, with charts beside it."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2

from curate.formats.tables.writer import format_tsv
from curate.publishing.summary.layout import build_print_table, get_group_columns
from curate.publishing.summary.summary import Summary, describe_coverage

_FORMAT_BY_SUFFIX = {".tex": "latex", ".html": "html", ".htm": "html"}
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    # At the start of a row, these would be read as arguments of the preceding \\.
    | {"[": "{[}", "*": "{*}"}
)


def resolve_format(name: str | None, output: Path | None) -> str:
    """Return `name` in lower case, or else the format that the suffix of `output` implies."""
    suffix = output.suffix.lower() if output else ""
    return name.lower() if name else _FORMAT_BY_SUFFIX.get(suffix, "tsv")


def write_summary(summary: Summary, path: Path, file_format: str, plots: Sequence[str]) -> None:
    """Write `path`, and a chart named after it in each format in `plots`."""
    path.write_text(FORMATS[file_format](summary), "utf-8", newline="")
    for plot_format in map(str.lower, plots):
        chart_path = path.with_name(f"{path.stem}.chart.{plot_format}")
        chart_path.write_bytes(_render_chart(summary, plot_format))


def _render_chart(summary: Summary, file_format: str) -> bytes:
    from curate.publishing.summary.chart import render_chart  # matplotlib is slow to import

    return render_chart(summary.table, file_format)


def _build_caption(summary: Summary) -> str:
    by = " and ".join(get_group_columns(summary.table)).replace("_", " ")
    sentences = [
        f"Origins of words{f' by {by}' if by else ''}, with 95% Wilson intervals (CI).",
    ]
    if predicted_count := summary.table["predicted_count"].sum():
        sentences.append(
            f"A model predicted {predicted_count:,} of the {len(summary.rows.kept):,} origins; "
            "the intervals do not include its errors."
        )
    if excluded := summary.rows.count_reasons():
        reasons = "; ".join(f"{reason}, {count:,}" for reason, count in excluded.items())
        sentences.append(f"Rows not counted: {reasons}.")
    if "semantic field" in by or "concepticon" in by:
        sentences += describe_coverage(summary.rows.kept)
    return " ".join(sentences)


def _render_tsv(summary: Summary) -> str:
    return format_tsv(summary.table)


def _render_latex(summary: Summary) -> str:
    header, body, footer, label_count = build_print_table(summary.table)
    sections = [
        "\n".join(map(_format_latex_row, rows)) for rows in ([header], body, footer) if rows
    ]
    alignments = "l" * label_count + "r" * (len(header) - label_count)
    lines = [
        r"% Requires \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_build_caption(summary).translate(_LATEX_ESCAPES)}}}",
        rf"\begin{{tabular}}{{{alignments}}}",
        r"\toprule",
        "\n\\midrule\n".join(sections),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _format_latex_row(cells: list[str]) -> str:
    return " & ".join(cell.translate(_LATEX_ESCAPES) for cell in cells) + r" \\"


def _render_html(summary: Summary) -> str:
    source = Path(__file__).with_name("page.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, keep_trailing_newline=True)
    return environment.from_string(source).render(
        table=build_print_table(summary.table),
        caption=_build_caption(summary),
        chart=b64encode(_render_chart(summary, "svg")).decode(),
    )


FORMATS: dict[str, Callable[[Summary], str]] = {
    "tsv": _render_tsv,
    "latex": _render_latex,
    "html": _render_html,
}
