"""The donors' dictionaries, as inputs of a command's job."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from typer import Context

from curate.pronunciation.resources import LanguageFile


def record_donor_inputs(
    context: Context, parameter: str, donors: Sequence[str], workdir: str | Path
) -> list[Path]:
    """Parse the `LANG[=FILE]` items of `parameter` in `context`; return the fetched files used."""
    from curate.borrowing.donor_sources import parse_donor_sources

    sources = parse_donor_sources(donors, Path(workdir), parameter)
    # The job treats every path parameter as an input, and `workdir` is not one.
    del context.params["workdir"]
    context.params[parameter] = [
        LanguageFile(code, path) if path and is_explicit else code
        for code, (path, is_explicit) in sources.items()
    ]
    return [path for path, is_explicit in sources.values() if path and not is_explicit]


def list_default_donor_files(options: Mapping[str, Any]) -> list[Path]:
    """Return the fetched dictionaries that `detect` may read when no donor is named."""
    from curate.borrowing.detect.word_list import resolve_language
    from curate.borrowing.donor_sources import find_fetched_dictionaries
    from curate.borrowing.origin.contacts import get_contacts, load_contacts

    contacts = get_contacts(
        load_contacts(options["contacts"]), resolve_language(options["language"])
    )
    return list(
        find_fetched_dictionaries(contacts.donors or None, Path(options["workdir"])).values()
    )
