"""Tableaux as plain text, as HTML for a word processor, and as a LaTeX document."""

import html
import re
from collections.abc import Callable, Sequence

from curate.core.text_table import format_columns
from curate.training.ot.tableaux.explain import CandidateRow, ConstraintColumn, Explanation

WINNER_MARK = "☞"
_MAX_ASTERISK_COUNT = 7
_CELL_STYLE = "border:1px solid #000;padding:2px 7px;font-weight:normal;text-align:{}"
_LATEX_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after \\ or \item, they would be its arguments
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "→": r"$\rightarrow$",
    "∅": r"$\emptyset$",
    "≠": r"$\neq$",
}
_LATEX_PREAMBLE = r"""% !TeX program = lualatex
% XeLaTeX does as well. In a paper of your own, load these packages and a font that has the IPA.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{fontspec,graphicx,pifont}
\IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{%
  \IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}{%
    \IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}}{}}}
\begin{document}"""


def render_text(tableau: Explanation) -> str:
    heading = f"{tableau.word} {tableau.pronunciations}".strip()
    names, weights = _build_headers(tableau)
    rows = [["", *names, ""], ["  weight", *weights, ""]]
    for row in tableau.rows:
        marker = WINNER_MARK if row.is_winner else " "
        rows.append(
            [f"{marker} {row.candidate}", *_format_cells(tableau, row), ", ".join(row.roles)]
        )
    inputs, outputs = zip(*tableau.edits, strict=True)
    derivation = [*format_columns([["input", *inputs], ["output", *outputs]]), *tableau.affixes]
    return "\n".join(
        [
            f"{heading} → {tableau.winner} [{tableau.rows[0].candidate}]",
            "",
            *format_columns(rows),
            *tableau.notes,
            "",
            *format_columns(
                [[f"  {name}", definition] for name, definition in _build_legend([tableau])]
            ),
            "",
            "Derivation",
            *(f"  {line}" for line in derivation),
        ]
    )


def render_html(*tableaux: Explanation) -> str:
    """Render one table per tableau and a shared legend. Inline styles survive copy and paste."""
    lines = [line for tableau in tableaux for line in _render_html_table(tableau)]
    legend = (
        f"<b>{_escape_html(name)}</b>: {_escape_html(text)}"
        for name, text in _build_legend(tableaux)
    )
    return "\n".join([*lines, f'<p class="key">{"<br>".join(legend)}</p>'])


def render_latex(tableau: Explanation) -> str:
    """Render a complete document. The input is shown only in IPA, so one font is sufficient."""
    names, weights = _build_headers(tableau)
    column_count = len(tableau.columns)
    rotated_names = [
        rf"\rotatebox{{90}}{{{_escape_latex(name)}\ }}" for name in names[:column_count]
    ]
    rows = [
        ["", _escape_latex(tableau.pronunciations), *rotated_names, *names[column_count:]],
        ["", "weight", *map(_format_latex_number, weights)],
    ]
    for row in tableau.rows:
        cells = map(_format_latex_number, _format_cells(tableau, row))
        rows.append(
            [r"\ding{43}" if row.is_winner else "", _escape_latex(_format_label(row)), *cells]
        )
    head, weight, *body = (" & ".join(cells) + r" \\" for cells in rows)
    legend = [
        rf"\item[{{{_escape_latex(name)}}}] {_escape_latex(text)}"
        for name, text in _build_legend([tableau])
    ]
    column_spec = f"|rl||{'c|' * column_count}|{'r|' * (len(names) - column_count)}"
    return "\n".join(
        [
            _LATEX_PREAMBLE,
            rf"\noindent\begin{{tabular}}{{{column_spec}}}",
            *(r"\hline", head, rf"{weight} \hline\hline"),
            *(rf"{line} \hline" for line in body),
            "\\end{tabular}\n",
            *map(_escape_latex, tableau.notes),
            *(r"\begin{description}", *legend, r"\end{description}", r"\end{document}"),
        ]
    )


RENDERERS: dict[str, Callable[[Explanation], str]] = {
    "text": render_text,
    "latex": render_latex,
    "html": render_html,
}


def _build_headers(tableau: Explanation) -> tuple[list[str], list[str]]:
    totals = ["H", "cost"] if tableau.is_partial else ["H"]
    weights = [f"{column.weight:.2f}" for column in tableau.columns]
    return [*(column.name for column in tableau.columns), *totals], [*weights, *[""] * len(totals)]


def _format_cells(tableau: Explanation, row: CandidateRow) -> list[str]:
    totals = [row.harmony, row.cost] if tableau.is_partial else [row.harmony]
    return [*map(_format_violations, row.violations), *(f"{total:.2f}" for total in totals)]


def _format_violations(count: float) -> str:
    return "*" * int(count) if count in range(_MAX_ASTERISK_COUNT + 1) else f"{count:.2f}"


def _format_label(row: CandidateRow) -> str:
    return f"{row.candidate} ({', '.join(row.roles)})" if row.roles else row.candidate


def _build_legend(tableaux: Sequence[Explanation]) -> list[tuple[str, str]]:
    columns = {column.name: column for tableau in tableaux for column in tableau.columns}
    legend = [(column.name, _format_definition(column)) for column in columns.values()]
    legend.append(
        ("H", "Harmony, as a penalty: the weighted sum of these violations. The least wins.")
    )
    if any(tableau.is_partial for tableau in tableaux):
        order_note = "The candidates are listed by cost, not by H; both pick the same winner."
        legend.append(("cost", f"The same sum over the whole grammar. {order_note}"))
    return legend


def _format_definition(column: ConstraintColumn) -> str:
    sign_note = " Its weight is negative, so it favours what it names." if column.weight < 0 else ""
    return column.definition + sign_note


def _render_html_table(tableau: Explanation) -> list[str]:
    def render_row(tag: str, first_cell: str, cells: Sequence[str]) -> str:
        centred = "".join(
            f'<{tag} style="{_CELL_STYLE.format("center")}">{_escape_html(c)}</{tag}>'
            for c in cells
        )
        return f'<tr><{tag} style="{_CELL_STYLE.format("left")}">{first_cell}</{tag}>{centred}</tr>'

    names, weights = _build_headers(tableau)
    parts = filter(None, [tableau.word, tableau.pronunciations])
    lines = [
        '<table class="tableau" style="border-collapse:collapse">',
        render_row("th", " ".join(f"<bdi>{_escape_html(part)}</bdi>" for part in parts), names),
        render_row("td", "weight", weights),
    ]
    for row in tableau.rows:
        label = f"{WINNER_MARK} {_format_label(row)}" if row.is_winner else _format_label(row)
        lines.append(render_row("td", _escape_html(label), _format_cells(tableau, row)))
    return [*lines, "</table>", *(f"<p>{_escape_html(note)}</p>" for note in tableau.notes)]


def _escape_html(text: str) -> str:
    """Escape `text` to ASCII, since an HTML fragment cannot declare its encoding."""
    return html.escape(text).encode("ascii", "xmlcharrefreplace").decode()


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX_ESCAPES))


def _format_latex_number(text: str) -> str:
    return re.sub("^-", "$-$", text)
