"""The `run` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()


@app.command()
def run(
    recipe: Annotated[
        str, Argument(help="A language such as tr, a pair such as ar-sw, or a TOML file.")
    ],
    workdir: Annotated[
        Path, Option(help="The directory that contains raw/ and processed/.")
    ] = Path(),
    force: Annotated[
        bool, Option("--force", help="Also run the steps that are up to date.")
    ] = False,
    corrections: Annotated[
        Path | None, Option(help="Review decisions saved from the report, to apply in every step.")
    ] = None,
) -> None:
    """Run the whole pipeline for a language, a language pair or a recipe file."""
    from curate.cli.recipe_runner import run_recipe

    run_recipe(recipe, workdir, force, corrections)
