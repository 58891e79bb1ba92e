"""Renders result files as Markdown, between `<!-- results:NAME -->` and `<!-- /results -->`.

`NAME` is `BENCHMARK`, `BENCHMARK.SECTION`, or `headline` for the rows of `headline.toml`.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from harness.config import Section, load_sections, select_sections
from harness.results import Figures, Row, Value, index_figures, read_result

NOT_MEASURED = "not measured"
_BLOCK = re.compile(r"^(<!-- results:(\S+) -->\n).*?^(<!-- /results -->)", re.M | re.S)


class HeadlineRow(msgspec.Struct, forbid_unknown_fields=True):
    """`figure` and `peer_figure` are the row and column of a figure of `section`."""

    task: str
    metric: str
    data: str
    section: str
    figure: tuple[str, str]
    peer: str = ""
    peer_figure: tuple[str, str] | None = None


def format_value(value: Value | None, column_values: Iterable[Value] = ()) -> str:
    """Format a float with three significant digits of the largest float in its column."""
    if not isinstance(value, int | float):
        return NOT_MEASURED if value is None else value
    if isinstance(value, int):
        return f"{value:,}"
    largest = max(abs(other) for other in (value, *column_values) if isinstance(other, float))
    return f"{value:,.{1 + (largest < 10) + (largest < 1)}f}"


def format_table(header: Sequence[str], alignments: str, rows: Iterable[Sequence[str]]) -> str:
    """`alignments` has `l` (left) or `r` (right) for each column."""
    rule = "|".join({"l": "---", "r": "--:"}[alignment] for alignment in alignments)
    header_line, *lines = (f"| {' | '.join(cells)} |" for cells in (header, *rows))
    return "\n".join([header_line, f"|{rule}|", *lines])


def read_rows(section: Section) -> list[Row]:
    """Return the measured and published rows of `section`, or none if it has no result."""
    result = read_result(section.result_path)
    return [*result.rows, *section.config.published] if result else []


def render_figures(rows: Sequence[Row]) -> Iterable[str]:
    tables: dict[str, dict[str, dict[str, Value]]] = {}
    for row in rows:
        tables.setdefault(row.table, {}).setdefault(row.name, {}).update(row.figures)
    for heading, figures_by_row in tables.items():
        names = dict.fromkeys(name for figures in figures_by_row.values() for name in figures)
        columns = [[figures.get(name, "") for figures in figures_by_row.values()] for name in names]
        cells = ([format_value(value, column) for value in column] for column in columns)
        yield format_table(
            [heading, *names], "l" + "r" * len(names), zip(figures_by_row, *cells, strict=True)
        )


def list_target_rows(section: Section, figures: Figures) -> list[list[str]]:
    return [
        [
            f"{target.row}: {target.column}",
            target.format_bound(),
            format_value(target.get_value(figures), [target.bound]),
            "met" if target.is_met(figures) else "**missed**",
        ]
        for target in section.config.targets
    ]


def render_sections(sections: Sequence[Section]) -> str:
    """Render the figures of `sections`, then their targets, then how they were measured."""
    rows, target_rows, names_by_provenance = [], [], {}
    for section in sections:
        result = read_result(section.result_path)
        names_by_provenance.setdefault(result and result.provenance, []).append(section.full_name)
        if section_rows := read_rows(section):
            rows += section_rows
            target_rows += list_target_rows(section, index_figures(section_rows))
    blocks = list(render_figures(rows))
    if target_rows:
        blocks.append(format_table(["Goal", "Target", "Measured", "Status"], "llrl", target_rows))
    for provenance, names in names_by_provenance.items():
        status = NOT_MEASURED
        if provenance:
            status = f"commit {provenance.commit}, {provenance.date}, {provenance.processor}"
        blocks.append(f"*{', '.join(f'`{name}`' for name in names)}: {status}.*")
    return "\n\n".join(blocks)


def render_headline(sections: Sequence[Section], path: Path) -> str:
    lines = []
    for row in msgspec.toml.decode(path.read_bytes(), type=dict[str, list[HeadlineRow]])["rows"]:
        (section,) = select_sections(sections, [row.section])
        figures = index_figures(read_rows(section))
        for key in (row.figure, row.peer_figure):
            if key and figures and key not in figures:
                raise ValueError(f"{path}: section {row.section} has no figure {key}")
        value = format_value(figures.get(row.figure))
        peer_value = format_value(figures.get(row.peer_figure)) if row.peer_figure else ""
        lines.append([row.task, row.data, row.metric, value, row.peer, peer_value])
    header = ["Task", "Data", "Metric", "curate", "Peer", "Peer's figure"]
    return format_table(header, "lllrlr", lines)


def render_page(text: str, directory: Path) -> str:
    """Return `text` with its generated blocks rebuilt from the benchmarks in `directory`."""
    sections = load_sections(directory)

    def render_block(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        if name == "headline":
            body = render_headline(sections, directory / "headline.toml")
        elif selected := [section for section in sections if section.has_name(name)]:
            body = render_sections(selected)
        else:
            body = f"*`{name}`: {NOT_MEASURED}.*"
        return f"{start}\n{body}\n\n{end}"

    return _BLOCK.sub(render_block, text)
