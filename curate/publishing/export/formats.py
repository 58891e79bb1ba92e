"""The registry of export formats. Each writer takes `(dataset, path)`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from curate.errors import UsageError, format_invalid_choice, format_option

if TYPE_CHECKING:
    from curate.publishing.export.dataset import ExportDataset


class ExportFormat(NamedTuple):
    """`writer` is `module.function`, imported lazily. `required_stage` runs before writing.

    `origin_writer` replaces `writer` for an origin table, whose words it needs pronounced. Without
    one, only a format that requires no stage holds several donors.
    """

    writer: str
    required_stage: Literal["gather", "pronounce", "align", "model"] = "gather"
    is_directory: bool = False
    origin_writer: str = ""

    @property
    def holds_origins(self) -> bool:
        return bool(self.origin_writer) or self.required_stage == "gather"

    def load_writer(self, schema: str = "pairs") -> Callable[["ExportDataset", Path], None]:
        """Import and return the function that writes a table of `schema`."""
        name = self.origin_writer if schema == "origins" and self.origin_writer else self.writer
        module_name, function_name = name.split(".")
        module = import_module(f"curate.publishing.export.{module_name}")
        writer: Callable[[ExportDataset, Path], None] = getattr(module, function_name)
        return writer

    def write(self, dataset: "ExportDataset", path: Path) -> None:
        if self.is_directory:
            path.mkdir()
        self.load_writer(dataset.schema)(dataset, path)


FORMATS = {
    "tsv": ExportFormat("tables.write_tsv"),
    "parquet": ExportFormat("tables.write_parquet"),
    "jsonl": ExportFormat("tables.write_jsonl"),
    "xlsx": ExportFormat("xlsx.write_xlsx"),
    "datapackage": ExportFormat("packages.write_datapackage", is_directory=True),
    "hf": ExportFormat("packages.write_hf", is_directory=True),
    "cldf": ExportFormat(
        "cldf.write_cldf", is_directory=True, origin_writer="cldf_origins.write_origin_cldf"
    ),
    "lingpy": ExportFormat(
        "wordlists.write_lingpy", "align", origin_writer="wordlists.write_origin_lingpy"
    ),
    "wikipron": ExportFormat("wordlists.write_wikipron", "pronounce"),
    "three-group": ExportFormat("three_group.write_three_group", "align"),
    "otsoft": ExportFormat("tableaux.write_otsoft", "model"),
    "praat": ExportFormat("tableaux.write_praat", "model"),
}
# Suffixes from which readers, including curate's, infer the file format.
_FORMAT_BY_SUFFIX = {
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".xlsx": "xlsx",
    ".npz": "three-group",
}
_UNSUPPORTED_SUFFIXES = (".csv", ".gz", ".xz", ".bz2", ".zip")


def resolve_format(name: str | None, path: Path) -> ExportFormat:
    """Return the format called `name`, or else the one implied by the suffix of `path`."""
    suffix = path.suffix.lower()
    suffix_format = _FORMAT_BY_SUFFIX.get(suffix)
    name = (name or suffix_format or ("tsv" if suffix == ".tsv" else "")).lower()
    if not name:
        raise UsageError(
            f"cannot infer the format of {path}; set {format_option('format')} to one of "
            f"{', '.join(FORMATS)}"
        )
    if name not in FORMATS:
        raise UsageError(format_invalid_choice("format", name, FORMATS))
    if not FORMATS[name].is_directory and (
        suffix_format not in (None, name) or suffix in _UNSUPPORTED_SUFFIXES
    ):
        raise UsageError(f"{path}: a {name} export would be misread under the suffix {suffix}")
    return FORMATS[name]
