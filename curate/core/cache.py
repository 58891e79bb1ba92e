"""Disk cache for expensive results. It is always safe to delete."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import msgspec

from curate import __version__
from curate.core import progress
from curate.core.atomic import list_files
from curate.core.threads import map_in_threads

_BATCH_SIZE = 2_000


def get_cache_path(name: str, *depends_on: object) -> Path:
    """Return the cache path for `name`, keyed by curate's version and `depends_on`."""
    directory = os.environ.get("CURATE_CACHE")
    if not directory:
        import platformdirs

        directory = platformdirs.user_cache_dir("curate")
    key = hashlib.sha256(msgspec.json.encode([__version__, *depends_on])).hexdigest()[:16]
    return Path(directory) / f"{key}-{name}"


@cache
def compute_code_digest(*subpackages: str) -> str:
    """Return a digest of the files in `subpackages` (default: the whole package)."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for part in [package / name for name in subpackages] or sorted(package.iterdir()):
        part.stat()  # Raises for a misspelled subpackage, whose digest would never change.
        for file in list_files(part):
            if "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def memoize_on_disk(
    path: Path, keys: Sequence[str], compute: Callable[[str], str], label: str, threads: int = 1
) -> dict[str, str]:
    """Return `compute(key)` by key. Each batch is stored, so an interrupted job can resume."""
    results = dict(_run_query(path, _select, keys))
    missing = [key for key in dict.fromkeys(keys) if key not in results]
    if not missing:
        return results
    results[missing[0]] = compute(missing[0])  # run lazy initialisation before the threads start
    batches = [
        missing[start : start + _BATCH_SIZE] for start in range(0, len(missing), _BATCH_SIZE)
    ]
    with progress.start_task(label, len(missing)) as advance:
        for rows in map_in_threads(
            lambda batch: [(k, compute(k)) for k in batch], batches, threads
        ):
            results.update(rows)
            _run_query(path, _insert, [text for row in rows for text in row])
            advance(len(rows))
    return results


CacheRows = Iterable[tuple[str, str]]


def _select(database: sqlite3.Connection, keys: Sequence[str]) -> CacheRows:
    query = "SELECT result.* FROM json_each(?) AS query JOIN result ON result.key = query.value"
    rows = database.execute(query, [msgspec.json.encode(sorted(keys)).decode()])
    return [(key, value) for key, value, crc in rows if crc == _compute_crc(key, value)]


def _insert(database: sqlite3.Connection, texts: Sequence[str]) -> CacheRows:
    rows = ((*row, _compute_crc(*row)) for row in zip(texts[::2], texts[1::2], strict=True))
    database.executemany("INSERT OR REPLACE INTO result VALUES (?, ?, ?)", rows)
    return []


def _compute_crc(key: str, value: str) -> int:
    """Return a row's CRC-32. SQLite does not detect corruption within a value."""
    return zlib.crc32(f"{key}\t{value}".encode())


def _run_query(
    path: Path, run: Callable[[sqlite3.Connection, Sequence[str]], CacheRows], texts: Sequence[str]
) -> CacheRows:
    """Call `run(database, texts)`. Return no rows if the cache is corrupt, full or read-only."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # corruption is detected on reading
            database.execute(
                "CREATE TABLE IF NOT EXISTS result (key TEXT PRIMARY KEY, value TEXT, crc INTEGER) "
                "WITHOUT ROWID"
            )
            return run(database, texts)
    except (OSError, sqlite3.OperationalError) as error:
        progress.log.debug("%s: not using the cache: %s", path, error)
    except sqlite3.DatabaseError:
        with suppress(OSError):
            path.unlink()
    return []
