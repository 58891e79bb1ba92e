"""Download of public data sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from curate.errors import UsageError, format_invalid_choice
from curate.operations.decorator import operation
from curate.operations.options import Option, ensure_list


@operation
def fetch(
    names: str | Sequence[str],
    workdir: Annotated[
        str | Path, Option("The directory that contains raw/.", typed_as=Path)
    ] = ".",
    *,
    mirror: Annotated[
        str | Path | None,
        Option(
            "A mirror URL or directory to download from.  [default: CURATE_MIRROR]",
            typed_as=str,
        ),
    ] = None,
    languages: Annotated[
        Sequence[str],
        Option("Download only the files in this language.", flag="language", typed_as=list[str]),
    ] = (),
    registry: Annotated[
        str | Path | None, Option("A TOML file that declares additional data sets.", typed_as=Path)
    ] = None,
    partial: Annotated[bool, Option("Skip unavailable files instead of failing.")] = False,
) -> dict[Path, bool]:
    """Download public corpora, dictionaries and pair lists to raw/, with checksums and licences.

    Parameters
    ----------
    names : str or list of str
        Data set names. `curate fetch` lists them.

    Returns
    -------
    dict of Path to bool
        Each data set's directory, and whether its content changed.

    Raises
    ------
    DataError
        If a file is unavailable or its checksum does not match.
    UsageError
        If a name is not in the registry.

    Examples
    --------
    >>> Path("mirror/news").mkdir(parents=True)
    >>> _ = Path("mirror/news/news.sw").write_text("habari")
    >>> _ = Path("registry.toml").write_text('''
    ... [news]
    ... title = "News"
    ... base = "https://example.org"
    ... files = [{ name = "news.sw", changes = true }]
    ... ''')
    >>> changed = api.fetch("news", mirror="mirror", registry="registry.toml")
    >>> changed[Path("raw/news")]
    True
    """
    from curate.datasets.fetch import fetcher, registry as dataset_registry

    entries = dataset_registry.load_registry(Path(registry) if registry else None)
    names = ensure_list(names)
    for name in names:
        if name not in entries:
            raise UsageError(format_invalid_choice("data set", name, entries))
    return fetcher.fetch(
        {name: entries[name] for name in names},
        Path(workdir) / "raw",
        str(mirror) if mirror else None,
        dict.fromkeys(names, ensure_list(languages)),
        partial=partial,
    )
