"""Atomic saving of an output, its rejected rows and its manifest, with overwrite checks."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from curate.core.atomic import compute_checksum, list_files, stage_output
from curate.core.progress import log
from curate.errors import DataError, UsageError
from curate.formats.tables.manifest import (
    Manifest,
    get_manifest_path,
    get_sidecar_path,
    read_manifest,
)
from curate.formats.tables.outcome import Outcome
from curate.formats.tables.writer import write_table


class Destination:
    """A validated output path. Construct it before processing, so that an invalid path fails early.

    In an output directory, only files that curate wrote are replaced.
    """

    def __init__(self, path: Path, inputs: Iterable[Path], *, is_directory: bool = False) -> None:
        if path.name in ("", ".."):
            raise UsageError(f"output path '{path}' must end in a file or directory name")
        self.path = _resolve_path(path) if path.is_symlink() else path
        self._inputs = [
            file
            for input_path in inputs
            for file in _get_path_and_manifest(input_path)
            if file.exists()
        ]
        for target in (
            self.path,
            get_sidecar_path(self.path, "rejected"),
            get_manifest_path(self.path),
        ):
            self._check_target(target)
        if self.path.exists() and not (self.path.is_dir() if is_directory else self.path.is_file()):
            kind = "directory" if is_directory else "regular file"
            raise UsageError(f"{self.path} exists and is not a {kind}")

    def save(
        self, write: Callable[[Path], object], manifest: Manifest, outcome: Outcome | None = None
    ) -> None:
        """Call `write` with a staging path, then move all staged files into place, or none.

        Files that `write` creates next to the staging path are moved next to the output.
        """
        previous_checksums = self._read_previous_checksums()
        with stage_output(self.path) as staged_path:
            write(staged_path)
            if outcome:
                write_table(outcome.rejected, get_sidecar_path(staged_path, "rejected"))
            manifest.output, manifest.outputs = (
                staged_path.name,
                _compute_checksums(staged_path.parent),
            )
            get_manifest_path(staged_path).write_bytes(manifest.to_json())
            for staged_file in staged_path.parent.iterdir():
                self._check_target(self.path.with_name(staged_file.name))
            for file in self._find_files_to_back_up(manifest.outputs, previous_checksums):
                _rename_to_backup(file)
        for name in previous_checksums.keys() - manifest.outputs.keys():
            stale_path = self.path.parent / name
            if (
                _contains_path(self.path, stale_path)
                and stale_path.is_file()
                and compute_checksum(stale_path) == previous_checksums[name]
            ):
                stale_path.unlink()

    def is_up_to_date(self, expected: Manifest) -> bool:
        """Return whether the output exists, unmodified, with the provenance of `expected`."""
        previous_manifest = self._read_previous_manifest()
        compared_fields = ("command", "version", "build", "options", "inputs", "history")
        return (
            previous_manifest is not None
            and all(
                getattr(previous_manifest, name) == getattr(expected, name)
                for name in compared_fields
            )
            and all(
                (file := self.path.parent / name).is_file() and compute_checksum(file) == digest
                for name, digest in previous_manifest.outputs.items()
            )
        )

    def _read_previous_manifest(self) -> Manifest | None:
        with suppress(DataError):
            return read_manifest(self.path)
        return None

    def _read_previous_checksums(self) -> dict[str, str]:
        previous_manifest = self._read_previous_manifest()
        return previous_manifest.outputs if previous_manifest else {}

    def _check_target(self, target: Path) -> None:
        inputs = self._inputs
        previous_names = {name.partition("/")[0] for name in self._read_previous_checksums()}
        if target == get_manifest_path(self.path) or target.name in previous_names:
            # Files that a previous run wrote into an input directory are not inputs.
            inputs = [path for path in inputs if not _contains_path(path, target)]
        check_no_input_overwritten(target, inputs)

    def _find_files_to_back_up(
        self, new_checksums: Mapping[str, str], previous_checksums: Mapping[str, str]
    ) -> list[Path]:
        """Return user files that saving would overwrite: name collisions and edited outputs."""
        conflicting_files = []
        for name, digest in new_checksums.items():
            target, is_in_directory = self.path.parent / name, "/" in name
            if target == self.path or not target.is_file():
                continue
            if name in previous_checksums and not is_in_directory:
                continue
            if compute_checksum(target) in (digest, previous_checksums.get(name)):
                continue
            if is_in_directory and name not in previous_checksums:
                raise UsageError(
                    f"{target} would be replaced, but curate did not write it or has no record "
                    "of it; move the file, or choose another output directory"
                )
            conflicting_files.append(target)
        return conflicting_files


def _rename_to_backup(file: Path) -> None:
    names = (file.with_name(f"{file.name}.old{number or ''}") for number in count())
    backup_path = file.rename(next(name for name in names if not name.exists()))
    log.warning("Moved %s to %s: it differs from curate's recorded output", file, backup_path.name)


def check_no_input_overwritten(target: Path, inputs: Iterable[Path]) -> None:
    """Raise `UsageError` if `target` exists and is, contains or is inside one of `inputs`."""
    resolved_target = _resolve_path(target)
    for path in inputs if resolved_target.exists() else ():
        if (
            path.samefile(resolved_target)
            or _contains_path(path, resolved_target)
            or _contains_path(resolved_target, path)
        ):
            raise UsageError(f"writing {target} would replace the input {path}, or part of it")


def _get_path_and_manifest(path: Path) -> list[Path]:
    return [path, get_manifest_path(path)] if path.name else [path]


def _contains_path(directory: Path, path: Path) -> bool:
    return _resolve_path(directory) in _resolve_path(path).parents


def _resolve_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a symlink loop


def _compute_checksums(directory: Path) -> dict[str, str]:
    return {
        file.relative_to(directory).as_posix(): compute_checksum(file)
        for file in list_files(directory)
    }
