"""Side files of the steps that produced a table: rejected rows and attested forms."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd

from curate.core.atomic import compute_checksum
from curate.formats.tables.manifest import get_sidecar_path, read_manifest
from curate.formats.tables.reader import read_table

FORM_COLUMNS = ["recipient", "form", "count", "example", "example_place"]


class UpstreamSteps:
    """Finds side files next to the table or in the current directory, and caches their content."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._path = Path(table.attrs["path"]) if "path" in table.attrs else None
        manifest = read_manifest(self._path) if self._path else None
        self.steps = manifest.get_steps() if manifest else []

    def is_latest_corrections_file(self, digest: str) -> bool:
        """Return whether the most recent step with corrections read the file with `digest`."""
        steps = [step for step in self.steps if step.options.get("corrections")]
        return any(digest in step.inputs.values() for step in steps[-1:])

    @cached_property
    def rejected(self) -> list[pd.DataFrame]:
        """The rejected rows of each step, most recent first."""
        return [read_table(path, ["reason", "place"]) for path in self._iter_side_files("rejected")]

    @cached_property
    def forms(self) -> pd.DataFrame | None:
        path = next(self._iter_side_files("forms"), None)
        return read_forms(path) if path else None

    def find_corrections_file(self) -> Path | None:
        """Return the most recently applied corrections file, if it exists and is unmodified."""
        for step in reversed(self.steps):
            if self._path and (name := step.options.get("corrections")):
                paths = (Path(name), self._path.with_name(Path(name).name))
                digest = step.inputs.get(name)
                matching_paths = (
                    path for path in paths if path.is_file() and compute_checksum(path) == digest
                )
                return next(matching_paths, None)
        return None

    def _iter_side_files(self, role: str) -> Iterator[Path]:
        if self._path is None:
            return
        if not self.steps and (sidecar := get_sidecar_path(self._path, role)).is_file():
            yield sidecar
        for step in reversed(self.steps):
            name = get_sidecar_path(Path(step.output or "-"), role).name
            if step.outputs and name not in step.outputs:
                continue
            for path in (self._path.with_name(name), Path(name)):
                # A later run may have overwritten the file. Version 0.1.0 recorded no checksum.
                if path.is_file() and step.outputs.get(name) in (None, compute_checksum(path)):
                    yield path
                    break


def read_forms(source: Path | pd.DataFrame) -> pd.DataFrame:
    """Return `source` as a table with all `FORM_COLUMNS` and an integer `count`."""
    if isinstance(source, Path):
        source = read_table(source, ["recipient", "form"], known=FORM_COLUMNS)
    forms = source.reindex(columns=FORM_COLUMNS, fill_value="")
    return forms.assign(count=pd.to_numeric(forms["count"], errors="coerce").astype("Int64"))
