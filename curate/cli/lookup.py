"""The `lookup` command. It avoids pandas for listed words, to start quickly."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.query_io import WordFileOption, create_answer_writer, read_words
from curate.operations import lookup as operations
from curate.operations.options import DEFAULT_ENCODING, Encoding
from curate.operations.queries import resolve_origin_model
from curate.pronunciation.resources import Resources

app = typer.Typer()


@register_command(app, operations.lookup)
def lookup(
    context: Context,
    model: Annotated[Path, Argument(help="A model from `curate run LANG` or `detect --save`.")],
    word: Annotated[list[str] | None, Argument(help="Words of the model's language.")] = None,
    input: WordFileOption = None,
    output: TableOutputOption = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.inference.origins.lookup import COLUMNS, look_up_rows

    write_answers, resources = create_answer_writer(context, output), Resources(options["lexicons"])
    words = operations.apply_gloss(read_words(word, input, "recipient", encoding), options["gloss"])
    write_answers(COLUMNS, look_up_rows(resolve_origin_model(model), words, resources))
