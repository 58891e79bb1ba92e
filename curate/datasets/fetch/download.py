"""Fetch a published file from a mirror directory, a mirror URL or its publisher."""

import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from curate.datasets.fetch.checksums import find_valid_copy, is_valid_copy
from curate.datasets.fetch.registry import RegistryEntry, RegistryFile
from curate.errors import DataError, format_option

_TIMEOUT_SECONDS = 20
_RETRIES = 3
_MAX_RETRY_AFTER_SECONDS = 60
_RETRY_STATUS_CODES = (429, 500, 502, 503, 504)
_HTTP_404 = 404


class RemoteFileMissingError(DataError):
    """The server or mirror is reachable but does not have the file."""


class Downloader:
    """Downloads into `temporary_directory`. With `mirror`, the publisher is never contacted."""

    def __init__(self, mirror: str | None, temporary_directory: Path) -> None:
        self._mirror = mirror
        self._temporary_directory = temporary_directory
        self._unreachable_hosts: set[str] = set()
        self._downloads: dict[str, Path] = {}
        self._mirror_paths: list[Path] | None = None
        if mirror and urlsplit(mirror).scheme not in ("http", "https"):
            directory = Path(mirror.removeprefix("file://")).expanduser()
            if not directory.is_dir():
                raise DataError(
                    f"{format_option('mirror')} must be a directory or an http(s) URL; "
                    f"got '{mirror}'"
                )
            self._mirror_paths = sorted(directory.rglob("*"))

    def fetch_file(self, name: str, entry: RegistryEntry, file: RegistryFile) -> Path:
        """Return the path of a verified copy of `file`, or raise `DataError`."""
        if self._mirror_paths is not None:
            if copy := find_valid_copy(self._mirror_paths, file):
                return copy
            requirement = "that is whole" if file.changes else "with the expected checksum"
            raise RemoteFileMissingError(f"{self._mirror} has no copy {requirement}")
        last_error: DataError = RemoteFileMissingError(
            f"{self._mirror or entry.get_url(file)} does not have {file.name}"
        )
        for url in self._build_urls(name, entry, file):
            try:
                if url not in self._downloads:
                    self._downloads[url] = self._download(url, file)
                return self._downloads[url]
            except RemoteFileMissingError:
                continue
            except DataError as error:
                last_error = error
        raise last_error

    def _build_urls(self, name: str, entry: RegistryEntry, file: RegistryFile) -> list[str]:
        suffixes = (".gz", "") if file.is_json_lines else ("",)
        published_urls = [entry.get_url(file) + suffix for suffix in suffixes]
        if not self._mirror:
            return published_urls
        directories = dict.fromkeys([f"{name}/", f"{entry.group}/{name}/".lstrip("/"), ""])
        relative_paths = [
            f"{directory}{file.name}{suffix}" for directory in directories for suffix in ("", ".gz")
        ]
        relative_paths += [urlsplit(url).path.lstrip("/") for url in published_urls]
        return [
            f"{self._mirror.rstrip('/')}/{relative_path}"
            for relative_path in dict.fromkeys(relative_paths)
        ]

    def _download(self, url: str, file: RegistryFile) -> Path:
        """urllib3 retries until a response begins; this loop retries truncated bodies."""
        import requests

        host = urlsplit(url).netloc
        if host in self._unreachable_hosts:
            raise DataError(f"{host} cannot be reached")
        path = (
            Path(tempfile.mkdtemp(dir=self._temporary_directory))
            / Path(unquote(urlsplit(url).path)).name
        )
        for _ in range(_RETRIES):
            try:
                response = self._session.get(url, stream=True, timeout=_TIMEOUT_SECONDS)
            except requests.RequestException as error:
                self._unreachable_hosts.add(host)
                raise DataError(f"{host} cannot be reached") from error
            with response, path.open("wb") as stream:
                if response.status_code == _HTTP_404:
                    raise RemoteFileMissingError(url)
                if not response.ok:
                    raise DataError(f"{url} returned HTTP status {response.status_code}")
                try:
                    stream.writelines(response.iter_content(1 << 16))
                except requests.RequestException:
                    continue
            if is_valid_copy(path, file):
                return path
        raise DataError(f"{url} failed verification: it is truncated or has changed")

    @cached_property
    def _session(self) -> Any:
        import requests
        from urllib3.util import Retry

        class BoundedRetry(Retry):  # type: ignore[misc]
            def parse_retry_after(self, retry_after: str) -> float:
                return min(float(super().parse_retry_after(retry_after)), _MAX_RETRY_AFTER_SECONDS)

        retry = BoundedRetry(
            total=_RETRIES,
            connect=1,
            backoff_factor=0.5,
            status_forcelist=_RETRY_STATUS_CODES,
            raise_on_status=False,
        )
        session = requests.Session()
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        return session
