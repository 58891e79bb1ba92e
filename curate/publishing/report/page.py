"""Rendering the report as one self-contained HTML file."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import jinja2
import msgspec

from curate import __version__
from curate.errors import UsageError, format_invalid_choice
from curate.formats.tables.manifest import Manifest
from curate.phonology.languages.names import get_language_name
from curate.publishing.export.licences import resolve_licence
from curate.publishing.report.charts import ANY_POSITION, Charts
from curate.publishing.report.models import ModelView
from curate.publishing.report.overview import Overview

PLOT_FORMATS = ("svg", "pdf")
_TOP_WEIGHT_COUNT = 30
_TEMPLATE_DIRECTORY = Path(__file__).parent
# Concatenated into one module, in this order.
_SCRIPTS = (
    *("document", "notes", "decisions", "identity", "rows", "origins", "search", "view", "list"),
    *("ipa", "evidence", "details", "sample", "review", "charts", "mouse", "keys"),
)


@dataclass
class PageContent:
    """The template's variables. `codes` and `languages` describe the donor, then the recipient.

    `figures` are the counts in the header. `origin_names` is empty for a pair table.
    """

    title: str
    manifest: Manifest
    codes: tuple[str, str]
    languages: tuple[str, str]
    figures: Mapping[str, int]
    overview: Overview
    charts: Sequence[Charts]
    data: Mapping[str, object]
    evidence: Mapping[str, object]
    caveats: list[str] = field(default_factory=list)
    models: Sequence[ModelView] = ()
    kinds: Mapping[str, int] = field(default_factory=dict)
    splits: Mapping[str, int] = field(default_factory=dict)
    has_examples: bool = False
    under_threshold: int = 0
    origin_names: Mapping[str, str] = field(default_factory=dict)
    other_languages: Mapping[str, str] = field(default_factory=dict)


def validate_plot_formats(plots: Sequence[str]) -> None:
    for plot_format in plots:
        if plot_format not in PLOT_FORMATS:
            raise UsageError(format_invalid_choice("plot format", plot_format, PLOT_FORMATS))


def write_report(content: PageContent, path: Path, plots: Sequence[str]) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "curves": _render_curves_data_uri,
        "deltas": _encode_deltas,
        "language_name": get_language_name,
        "index_of": lambda items, item: items.index(item) if item in items else 0,
    }
    charts = [chart for chart in content.charts if chart.maps_by_position]
    page = environment.get_template("page.html").render(
        vars(content),
        version=__version__,
        is_origin_report=bool(content.origin_names),
        steps=[step for step in content.manifest.get_steps() if step.kept is not None],
        sources=content.manifest.sources,
        terms=resolve_licence(content.manifest.sources),
        charts=charts,
        any_position=ANY_POSITION,
        top_weight_count=_TOP_WEIGHT_COUNT,
        script="\n".join(
            (_TEMPLATE_DIRECTORY / "script" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS
        ),
        data=_encode_json(content.data),
        evidence=_encode_json(content.evidence),
    )
    path.write_bytes(page.encode())
    for plot_format in plots:
        for name, image in _render_plot_files(charts, content, plot_format):
            path.with_name(f"{path.stem}.{name}.{plot_format}").write_bytes(image)


def _encode_json(value: object) -> str:
    """Escape `<`, so that no text can close the script tag."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _encode_deltas(positions: list[int]) -> str:
    """Delta-encode the ascending `positions`, to reduce the page size."""
    return " ".join([str(current - previous) for previous, current in pairwise([0, *positions])])


def _render_curves_data_uri(view: ModelView) -> str:
    from curate.publishing.report import plots

    image = plots.render_figure(plots.plot_learning_curves(view.history), "svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}"


def _render_plot_files(
    charts: Sequence[Charts], content: PageContent, plot_format: str
) -> Iterator[tuple[str, bytes]]:
    from curate.publishing.report import plots

    figures = {
        f"{chart.donor_code}-{heat_map.name}" if content.origin_names else heat_map.name: (
            plots.plot_heat_map(heat_map, chart.unit)
        )
        for chart in charts
        for heat_map in chart.maps_by_position[ANY_POSITION]
    }
    for number, view in enumerate(content.models, 1):
        if view.history:
            figures[f"curves-{number}"] = plots.plot_learning_curves(view.history)
        if view.weights:
            figures[f"weights-{number}"] = plots.plot_constraint_weights(
                view.weights[:_TOP_WEIGHT_COUNT]
            )
    return ((name, plots.render_figure(figure, plot_format)) for name, figure in figures.items())
