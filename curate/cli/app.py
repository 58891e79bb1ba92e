"""The root Typer application, which groups the commands by job."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from curate import __version__
from curate.cli import (
    detect,
    evaluate,
    fetch,
    gather,
    lexicon,
    lookup,
    mine,
    oov,
    publish,
    queries,
    run,
    summarize,
    tables,
    tag,
    train_mlp,
    train_ot,
)

COMMANDS_BY_JOB = {
    "Run a whole pipeline": ("run",),
    "Find word origins": ("detect", "lookup", "tag", "summarize"),
    "Build a table of loanword pairs": ("mine-bitext", "gather", "pronounce", "align", "split"),
    "Model loanword adaptation": (
        "train",
        "predict",
        "donors",
        "explain",
        "evaluate",
        "adaptations",
        "translate-oov",
    ),
    "Review and publish": ("report", "export", "validate"),
    "Prepare language resources": ("fetch", "languages", "lexicon", "word-align"),
}


class _JobGroup(TyperGroup):
    """A command group whose help has one section per entry of `COMMANDS_BY_JOB`."""

    def format_commands(self, ctx: object, formatter: Any) -> None:
        name_width = max(map(len, self.commands))
        for job, names in COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(name_width), self.commands[name].help) for name in names]
                )


app = typer.Typer(
    help="Find loanwords and their origins, model their adaptation, and export reusable data sets.",
    epilog="Start with `curate run LANG`, such as `curate run tr`. "
    "`curate COMMAND --help` lists the options of a command.",
    no_args_is_help=True,
    cls=_JobGroup,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 100},
)
for module in (run, fetch, gather, mine, detect, lexicon, tables, queries, evaluate, oov, publish):
    app.add_typer(module.app)
app.add_typer(lookup.app)
app.add_typer(tag.app)
app.add_typer(summarize.app)
_train_app = typer.Typer(
    help="Train a model of how the recipient language adapts donor words.", no_args_is_help=True
)
_train_app.add_typer(train_mlp.app)
_train_app.add_typer(train_ot.app)
app.add_typer(_train_app, name="train")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"curate {__version__}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version)
    ] = False,
) -> None:
    pass
