"""Parameters that only the command line has: input paths, output paths and output formats."""

from pathlib import Path
from typing import Annotated

import typer

from curate.errors import UsageError, format_option
from curate.operations.options import FOLDS_OPTION, Option

TableArgument = Annotated[
    Path, typer.Argument(help="A pair table, from `gather`, `mine-bitext` or a later stage.")
]
ModelArgument = Annotated[Path, typer.Argument(help="A model from `curate train`.")]
OutputOption = Annotated[Path, typer.Option("--output", "-o", help="The output path.")]
TableOutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", help="The output file.  [default: standard output]")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
UNKNOWN_LICENCE = "unknown"
LicenceOption = Annotated[
    str, Option("The licence of your input files, such as CC-BY-4.0, for the data card.")
]
CreditOption = Annotated[str, Option("The attribution for your input files, for the data card.")]
FoldsOption = Annotated[int | None, FOLDS_OPTION]


def require_output_or_folds(output: Path | None, folds: int | None) -> None:
    if output is None and folds is None:
        raise UsageError(
            f"pass -o MODEL to save the model, or {format_option('folds')} N to cross-validate"
        )
