"""The `Option` annotation, and the options that several operations share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from curate.core import limits
from curate.pronunciation.resources import (
    CorrectionsFile,
    LanguageFile,
    LanguageFiles,
    TranslationsOrFile,
)

if TYPE_CHECKING:
    import pandas as pd

    from curate.borrowing.saved.model import OriginModel
    from curate.training.model import Model


@dataclass(frozen=True)
class Option:
    """`Annotated` metadata that makes a parameter an option of its function's command.

    Attributes
    ----------
    help
        The text for both `--help` and the docstring, where `--flag` becomes the keyword.
    flag, typed_as, metavar
        The name, type and placeholder on the command line, if they differ from the parameter's.
    choices
        The collection of allowed values, as `module:NAME` under `curate`. The module is imported
        only if the option is given.
    noun
        The term for one choice in error messages. Defaults to the flag.
    lowest, highest
        Inclusive bounds.
    type_name
        The type in the docstring, if the annotation is too long to read.
    """

    help: str
    flag: str = ""
    typed_as: Any = None
    metavar: str | None = None
    choices: str = ""
    noun: str = ""
    lowest: float | None = None
    highest: float | None = None
    type_name: str = ""

    @property
    def is_constrained(self) -> bool:
        return bool(self.choices or self.format_bounds())

    def format_bounds(self) -> str:
        """Return the bounds as in "in [0, 1]" or "at least 2", or "" if there are none."""
        if self.highest is None:
            return "" if self.lowest is None else f"at least {self.lowest}"
        if self.lowest is None:
            return f"at most {self.highest}"
        return f"in [{self.lowest}, {self.highest}]"


def get_option(parameter: Parameter) -> Option | None:
    """Return the `Option` in a parameter's annotation, if any."""
    for item in getattr(parameter.annotation, "__metadata__", ()):
        if isinstance(item, Option):
            return item
    return None


def ensure_list(items: object) -> list[Any]:
    """Return `items` as a list. A string, a path or a non-iterable becomes a single item."""
    if isinstance(items, str | Path) or not isinstance(items, Iterable):
        return [items]
    return list(items)


def ensure_paths(files: str | Path | Sequence[str | Path]) -> list[Path]:
    """Return one file name or a sequence of them as a list of paths."""
    return [Path(file) for file in ensure_list(files)]


DataFrame: TypeAlias = "pd.DataFrame"
ModelOrFile: TypeAlias = "Model | OriginModel | str | Path"
Files = Sequence[str | Path]

DEFAULT_ENCODING = "utf-8"
Encoding = Annotated[str, Option("The text encoding of the main input.")]
DEFAULT_SEED = 0
Seed = Annotated[
    int, Option("Random seed. Equal seeds give identical output.", lowest=0, highest=2**32 - 1)
]
Top = Annotated[
    int, Option("The number of answers per word.", lowest=1, highest=limits.MAX_ANSWERS)
]
FOLDS_OPTION = Option("The number of cross-validation folds.", lowest=2)
Pair = Annotated[
    str,
    Option(
        "The donor and recipient languages as ISO 639 codes, such as ar-sw.",
        metavar="DONOR-RECIPIENT",
    ),
]
Kinds = Annotated[
    Sequence[str],
    Option(
        "Use only rows of this kind: loan, name, international or cognate.",
        flag="kind",
        typed_as=list[str],
        choices="formats.tables.pairs:KINDS",
    ),
]
Lexicons = Annotated[
    LanguageFiles,
    Option(
        "A pronunciation dictionary for a language.",
        flag="lexicon",
        typed_as=list[LanguageFile],
        metavar="LANG=FILE",
        type_name="dict of language code to path",
    ),
]
TRANSLATIONS_TYPE_NAME = "path, dict of language code to path, or {word: {gloss: weight}}"
Translations = Annotated[
    TranslationsOrFile,
    Option(
        "Donor-language words with English glosses, in any dictionary format.",
        typed_as=list[LanguageFile],
        metavar="[LANG=]FILE",
        type_name=TRANSLATIONS_TYPE_NAME,
    ),
]
Corrections = Annotated[
    CorrectionsFile,
    Option(
        "Review decisions saved from the report, to apply to the table.",
        typed_as=Path,
        type_name="path or DataFrame",
    ),
]
Contacts = Annotated[
    str | Path | None,
    Option("A table of contact languages, whose rows replace the built-in ones.", typed_as=Path),
]
Workdir = Annotated[str | Path, Option("The directory that contains raw/.", typed_as=Path)]
