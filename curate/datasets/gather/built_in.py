"""The sources that `gather` takes by name, with no file."""

from collections.abc import Callable, Iterable

from curate.datasets.gather import jmdict
from curate.datasets.gather.entries import DictionarySense
from curate.datasets.provenance.credits import JMDICT, JMNEDICT

BUILT_IN_SOURCES: dict[str, Callable[[], Iterable[DictionarySense]]] = {
    JMDICT: jmdict.iter_installed_words,
    JMNEDICT: jmdict.iter_installed_names,
}


def get_files_to_fetch() -> dict[str, str]:
    """Map each built-in source that is not installed to the path where `fetch` saves it."""
    return {} if jmdict.is_installed() else jmdict.FETCHED_PATHS
