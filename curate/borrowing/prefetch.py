"""Background processes that put donors' vocabularies in the disk cache.

Reading a dictionary holds the GIL, so threads would not help. The main process loads donors from
first to last and the workers from last to first; the cache's locks prevent duplicate work. A
worker's failure is ignored, since the main process then does its work and reports the error.
"""

import gc
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from curate.borrowing.donor_sources import DonorSource, get_vocabulary_path, load_donor_vocabulary
from curate.core.background import run_in_background
from curate.core.threads import get_thread_count
from curate.errors import CurateError
from curate.phonology.languages import Language, load_language
from curate.pronunciation.resources import Resources

_WORKER_VARIABLES = {"CURATE_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def prefetch_vocabularies(
    sources: Mapping[str, DonorSource], gloss_language: Language, resources: Resources
) -> Iterator[None]:
    """Build the vocabularies of `sources` that are not cached, while the block runs."""
    requests = []
    for code, source in reversed(list(sources.items())):
        with suppress(CurateError):
            path = get_vocabulary_path(load_language(code), source, gloss_language, [], resources)
            if path and not path.exists():
                requests.append((code, str(source.path or "")))
    worker_count = min(get_thread_count() - 1, len(requests))
    with ExitStack() as stack:
        for index in range(worker_count):
            argument = gloss_language.code, requests[index::worker_count]
            stack.enter_context(run_in_background(__name__, argument, **_WORKER_VARIABLES))
        yield


def _run_worker(gloss_code: str, requests: list[tuple[str, str]]) -> None:
    gloss_language = load_language(gloss_code)
    for code, file in requests:
        source = DonorSource(Path(file) if file else None)
        with suppress(CurateError):
            load_donor_vocabulary(load_language(code), source, gloss_language, [], Resources())


if __name__ == "__main__":
    gc.disable()  # Dictionaries are millions of small objects without cycles.
    _run_worker(*json.loads(sys.argv[1]))
