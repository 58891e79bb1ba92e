"""The data card: the README.md of an exported directory."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2

from curate import __version__
from curate.core.atomic import compute_checksum
from curate.core.progress import log
from curate.datasets.provenance.redaction import make_unique_name
from curate.datasets.review.reader import build_publishable_corrections
from curate.datasets.review.sample import select_current_samples
from curate.formats.tables.pairs import KINDS, SPLITS
from curate.formats.tables.reader import to_single_line
from curate.formats.tables.schema import load_schema_fields
from curate.formats.tables.writer import write_table
from curate.publishing.export import provenance
from curate.publishing.export.dataset import ExportDataset, OriginDataset
from curate.publishing.export.licences import (
    LicenceTerms,
    normalize_licence_name,
    resolve_licence,
    select_attribution_sources,
)
from curate.publishing.export.loans import deduplicate_loans, select_loans
from curate.publishing.export.origins import count_origins
from curate.publishing.export.rebuild import BundledFile, build_rebuild_recipe


def write_card(
    dataset: ExportDataset,
    output_directory: Path,
    terms: LicenceTerms,
    usage: str,
    front_matter: str = "",
) -> None:
    """Write README.md. `usage` is Python code that loads the data set."""
    caveats = provenance.collect_caveats(dataset)
    for warning in [*terms.warnings, *caveats]:
        log.warning("On the data card: %s", warning)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "text": _escape_markdown,
        "number": "{:,}".format,
        "licence": normalize_licence_name,
    }
    environment.filters["percent"] = "{:.0%}".format
    counts = Counter(dataset.get_text_rows("split", "kind"))
    steps, schema_fields = dataset.manifest.get_steps(), load_schema_fields(dataset.schema)
    recipe = build_rebuild_recipe(steps, _bundle_corrections(dataset.corrections, output_directory))
    is_origin_table = isinstance(dataset, OriginDataset)
    card = environment.get_template(
        "origin_card.md.j2" if is_origin_table else "card.md.j2"
    ).render(
        origin_counts=count_origins(dataset.table) if is_origin_table else None,
        dataset=dataset,
        version=__version__,
        terms=terms,
        caveats=caveats,
        usage=usage,
        steps=[step for step in steps if step.kept is not None],
        counts=counts,
        splits=[name for name in (*SPLITS, "") if any(name == split for split, _ in counts)],
        kinds=[name for name in (*KINDS, "") if any(name == kind for _, kind in counts)],
        columns={
            name: schema_fields[name].description if name in schema_fields else ""
            for name in map(str, dataset.table)
        },
        methods=provenance.describe_methods(dataset),
        noise=provenance.describe_known_noise(dataset),
        commands=list(map(to_single_line, recipe.commands)),
        inputs=recipe.inputs,
        has_corrections=bool(dataset.corrections),
        samples=select_current_samples(steps),
        distinct_loans=0
        if is_origin_table
        else len(deduplicate_loans(select_loans(dataset.table))),
        has_loans="loan" in dataset.get_column_text("kind"),
        attributed=select_attribution_sources(dataset.manifest.sources),
    )
    (output_directory / "README.md").write_bytes(f"{front_matter}{card}".encode())


def resolve_dataset_licence(dataset: ExportDataset) -> LicenceTerms:
    return resolve_licence(dataset.manifest.sources, dataset.publication.licence)


def _bundle_corrections(files: Sequence[Path], output_directory: Path) -> dict[str, BundledFile]:
    """Copy the publishable columns of `files`, which a rebuild needs, into `output_directory`."""
    bundled_files: dict[str, BundledFile] = {}
    for digest, file in {compute_checksum(file): file for file in files}.items():
        name = make_unique_name("corrections.tsv", {copy.name for copy in bundled_files.values()})
        (output_directory / name).parent.mkdir(exist_ok=True)
        write_table(build_publishable_corrections(file), output_directory / name)
        bundled_files[digest] = BundledFile(name, compute_checksum(output_directory / name))
    return bundled_files


def _escape_markdown(value: object) -> str:
    """Return `value` on one line, with Markdown and HTML syntax escaped."""
    text = to_single_line(str(value)).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text)
