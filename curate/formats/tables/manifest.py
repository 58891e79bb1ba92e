"""Manifests: the sidecar files that record the inputs and commands behind each output."""

from pathlib import Path
from typing import Any

import msgspec

from curate import __version__
from curate.errors import DataError

FORMAT_VERSION = 1


class SourceMetadata(msgspec.Struct, frozen=True):
    """Data that went into an output. `licence` is an SPDX identifier where one exists.

    `unquotable` has glob patterns, in lower case, for the names of its files whose sentences may
    not be published. `files` lists the files of a source that is a directory.
    """

    name: str
    licence: str = "unknown"
    credit: str = ""
    url: str = ""
    citation: str = ""
    unquotable: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


class ManifestStep(msgspec.Struct, kw_only=True):
    """One command. `inputs` and `outputs` map each file that it read or wrote to its SHA-256.

    `arguments` is its command line without `-o`, and is empty for a call from Python.
    `output_directory` is where a command without an `-o` option writes.
    """

    command: str
    version: str = __version__
    arguments: list[str] = []
    options: dict[str, Any] = {}
    seed: int | None = None
    inputs: dict[str, str] = {}
    output_directory: str = msgspec.field(default="", name="folder")
    output: str = ""
    outputs: dict[str, str] = {}
    kept: int | None = None
    rejected: dict[str, int] = {}
    facts: dict[str, Any] = {}


class Manifest(ManifestStep, kw_only=True):
    """The last step, with all sources and the preceding steps (`history`, oldest first)."""

    format_version: int = FORMAT_VERSION
    build: str = ""  # a digest of curate's source files, which can change within a version
    sources: list[SourceMetadata] = []
    history: list[ManifestStep] = []

    def get_steps(self) -> list[ManifestStep]:
        last = {name: getattr(self, name) for name in ManifestStep.__struct_fields__}
        return [*self.history, ManifestStep(**last)]

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def get_manifest_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.manifest.json")


def get_sidecar_path(output: Path, role: str) -> Path:
    """Return `x.ROLE.tsv` for `x.tsv`, but `x.parquet.ROLE.tsv` for `x.parquet` (no collision)."""
    return output.with_name(f"{output.name.removesuffix('.tsv')}.{role}.tsv")


def find_manifest(file: Path) -> Manifest | None:
    """Return the manifest of `file`, or that of its directory if it lists `file` as an output."""
    if file_manifest := read_manifest(file):
        return file_manifest
    directory = file.absolute().parent
    directory_manifest = read_manifest(directory) if directory.name else None
    return (
        directory_manifest
        if directory_manifest and f"{directory.name}/{file.name}" in directory_manifest.outputs
        else None
    )


def read_manifest(output: Path) -> Manifest | None:
    path = get_manifest_path(output if output.name else output.resolve())
    if not path.is_file():
        return None
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DataError(
            f"{path}: the manifest is damaged ({error}). Regenerate {output.name}, or delete the "
            "manifest, which discards its provenance"
        ) from error
    if manifest.format_version > FORMAT_VERSION:
        raise DataError(f"{path}: format version {manifest.format_version} needs a newer curate")
    return manifest
