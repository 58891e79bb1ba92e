"""The `fetch` stage. Each file is installed once verified, and is kept if another one fails."""

import gzip
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from curate.core.atomic import compute_checksum, stage_output
from curate.core.progress import log, start_task
from curate.datasets.fetch.checksums import find_valid_copy, has_name, is_valid_copy, iter_blocks
from curate.datasets.fetch.download import Downloader, RemoteFileMissingError
from curate.datasets.fetch.registry import RegistryEntry, RegistryFile
from curate.errors import DataError, UsageError, format_option
from curate.formats.dictionaries.readers.wiktextract import iter_language_lines
from curate.formats.tables.manifest import Manifest, get_manifest_path
from curate.phonology.languages import normalise_code


def fetch(
    entries: Mapping[str, RegistryEntry],
    raw_directory: Path,
    mirror: str | None,
    languages: Mapping[str, Sequence[str]],
    *,
    partial: bool,
) -> dict[Path, bool]:
    """Fetch the missing files into `raw_directory/NAME/`; return whether each directory changed.

    `languages` is keyed by entry name. With `partial`, unavailable files cause only a warning.
    """
    selected = {
        name: _select_files(name, entry, languages[name], partial)
        for name, entry in entries.items()
    }
    changed: dict[Path, bool] = {}
    missing: list[str] = []
    last_error = ""
    with tempfile.TemporaryDirectory(prefix="curate-fetch-") as temporary_directory:
        downloader = Downloader(
            mirror or os.environ.get("CURATE_MIRROR"), Path(temporary_directory)
        )
        for name, entry in entries.items():
            directory, is_new = raw_directory / name, False
            with start_task(f"Fetching {name}", len(selected[name])) as advance:
                for choices in selected[name]:
                    try:
                        is_new |= _ensure_file(directory, entry, choices, downloader)
                    except DataError as error:
                        last_error = str(error)
                        missing.append(
                            f"  {directory / choices[0].name}\n    {entry.get_url(choices[0])}"
                        )
                    advance(1)
            if directory.is_dir():
                changed[directory] = _write_manifest(directory, entry) or is_new
    if missing:
        message = (
            f"cannot fetch {len(missing)} of the files: {last_error}. Download them manually to "
            f"these paths, uncompressed or gzipped, or pass {format_option('mirror')}, then "
            "retry:\n" + "\n".join(missing)
        )
        if not (partial and changed):
            raise DataError(message)
        log.warning("Continuing with partial data: %s", message)
    return changed


def find_language_file(directory: Path, entry: RegistryEntry, code: str) -> Path | None:
    """Return the preferred fetched file in `directory` for the language `code`, if any."""
    local_files = sorted(directory.glob("*"))
    files = [file for file in entry.all_files if file.languages == {code}]
    # A manual download of JSON Lines is usable under the publisher's name.
    names = [file.name for file in files] + [
        Path(file.published).name for file in files if file.is_json_lines and not file.is_extract
    ]
    return next((path for name in names for path in local_files if has_name(path, name)), None)


def _select_files(
    name: str, entry: RegistryEntry, languages: Sequence[str], partial: bool
) -> list[list[RegistryFile]]:
    selected = entry.select_files(name, languages)
    codes = set(map(normalise_code, languages))
    if not (selected or partial):
        available = "" if entry.listings else ": " + ", ".join(file.name for file in entry.files)
        raise UsageError(
            f"{name} has no file whose languages are all in {', '.join(sorted(codes))}{available}"
        )
    if entry.listings and (missing_codes := codes - set(entry.languages)):
        log.warning("%s has no files for %s", name, ", ".join(sorted(missing_codes)))
    return selected


def _ensure_file(
    directory: Path, entry: RegistryEntry, choices: Sequence[RegistryFile], downloader: Downloader
) -> bool:
    """Install the first available of `choices` in `directory`. Return False if already there."""
    directory_paths, parent_paths = sorted(directory.glob("*")), sorted(directory.parent.glob("*"))
    for file in choices:
        copy = find_valid_copy([*directory_paths, *parent_paths], file, warn=len(choices) == 1)
        if copy in directory_paths and has_name(copy, file.name):
            return False
        if copy:
            _install_file(directory, file, copy)
            return True
    for file in choices:
        if file.is_extract:
            log.info(
                "%s: looking for '%s' in %s, which has all languages and takes gigabytes",
                directory.name,
                file.language,
                file.published,
            )
        try:
            _install_file(directory, file, downloader.fetch_file(directory.name, entry, file))
            break
        except RemoteFileMissingError:
            if file is choices[-1]:
                raise
    if file.published != choices[0].published and not file.changes:
        log.info(
            "%s: the preferred file is not available, so another edition is used, as %s",
            directory.name,
            file.name,
        )
    return True


def _install_file(directory: Path, file: RegistryFile, copy: Path) -> None:
    is_extracted = file.is_extract and not has_name(copy, file.name)
    blocks = iter_language_lines(copy, file.language) if is_extracted else iter_blocks(copy, file)
    name = f"{file.name}.gz" if file.is_json_lines else file.name
    with stage_output(directory / name) as staged_path:
        if not _write_blocks(staged_path, blocks, compress=file.is_json_lines) and is_extracted:
            raise DataError(f"{file.published} has no words of '{file.language}'")
        # An invalid file or a duplicate left in the directory would be mined as well.
        for other in sorted(directory.glob("*")):
            if (other == copy and not is_extracted) or has_name(other, file.name):
                _move_to_backup(other)


def _write_blocks(path: Path, blocks: Iterable[bytes], *, compress: bool) -> int:
    """Write `blocks` and return their size. The gzip header has no name or time, so it repeats."""
    with path.open("wb") as stream:
        if not compress:
            return sum(map(stream.write, blocks))
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=stream, mtime=0) as compressed:
            return sum(map(compressed.write, blocks))


def _move_to_backup(path: Path) -> None:
    backup_path = path.parent.with_name(f"{path.parent.name}.{path.name}.old")
    while backup_path.exists():
        backup_path = backup_path.with_name(f"{backup_path.name}.old")
    path.rename(backup_path)
    log.warning("Moved %s to %s", path, backup_path)


def _write_manifest(directory: Path, entry: RegistryEntry) -> bool:
    """Write the manifest and return True if it changed. It does not depend on the mirror."""
    local_files: dict[Path, RegistryFile] = {}
    for path in sorted(directory.iterdir()):
        files = (
            file
            for file in entry.all_files
            if path.name.startswith(file.name) and has_name(path, file.name)
        )
        if match := next((file for file in files if is_valid_copy(path, file)), None):
            local_files[path] = match
    tags = {
        tag
        for file in local_files.values()
        for tag in ([file.language] if file.language else file.languages)
    }
    digests = {path: compute_checksum(path) for path in local_files}
    manifest = Manifest(
        command="fetch",
        arguments=[
            directory.name,
            *(argument for tag in sorted(tags) for argument in ("--language", tag)),
        ],
        options={"name": [directory.name]},
        inputs={
            entry.get_url(file): file.sha256 or digests[path] for path, file in local_files.items()
        },
        output_directory="raw",
        output=directory.name,
        outputs={f"{directory.name}/{path.name}": digests[path] for path in local_files},
        facts={"caveats": [entry.caveat]} if entry.caveat else {},
        sources=[entry.source],
    ).to_json()
    path = get_manifest_path(directory)
    if path.is_file() and path.read_bytes() == manifest:
        return False
    with stage_output(path) as staged_path:
        staged_path.write_bytes(manifest)
    return True
