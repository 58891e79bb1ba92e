"""Locate installed packages' data files without importing the packages."""

from importlib.util import find_spec
from pathlib import Path

from curate.errors import UsageError


def get_package_directory(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise UsageError(f"the package '{package}' is not installed; reinstall loanword-curate")
    return Path(spec.origin).parent


def require_extra(package: str, extra: str, purpose: str) -> None:
    """Raise `UsageError` naming `extra` and `purpose` if `package` is not installed."""
    if find_spec(package) is None:
        raise UsageError(
            f"{purpose} needs the '{extra}' extra: run `uv sync --extra {extra}`, "
            f'or `pip install ".[{extra}]"` in a clone'
        )
