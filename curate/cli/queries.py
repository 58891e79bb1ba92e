"""The `predict`, `explain` and `donors` commands. They avoid pandas, to start quickly."""

from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import ModelArgument, TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.query_io import WordFileOption, create_answer_writer, read_words
from curate.operations import queries as operations
from curate.operations.options import DEFAULT_ENCODING, Encoding
from curate.pronunciation.resources import Resources

app = typer.Typer()


@register_command(app, operations.predict)
def predict(
    context: Context,
    model: ModelArgument,
    word: Annotated[
        list[str] | None, Argument(help="Donor words, or /IPA/. Quote a phrase.")
    ] = None,
    input: WordFileOption = None,
    output: TableOutputOption = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.inference.loanwords import COLUMNS, predict_rows

    write_answers, resources = (
        create_answer_writer(context, output),
        Resources(options.pop("lexicons")),
    )
    words = [text for text, _ in read_words(word, input, "donor", encoding)]
    write_answers(
        COLUMNS, predict_rows(operations.resolve_model(model), words, resources, **options)
    )


@register_command(app, operations.explain)
def explain(
    model: ModelArgument,
    word: Annotated[str, Argument(help="A donor word or its /IPA/, or a word of an origin model.")],
    **options: Any,
) -> None:
    print(operations.explain(model, word, **options))


@register_command(app, operations.donors)
def donors(
    context: Context,
    model: ModelArgument,
    word: Annotated[list[str] | None, Argument(help="Words of the recipient language.")] = None,
    input: WordFileOption = None,
    output: TableOutputOption = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.inference.donors import COLUMNS, find_donor_rows

    write_answers = create_answer_writer(context, output)
    resources = Resources(options.pop("lexicons"), translations=options.pop("translations"))
    words = read_words(word, input, "recipient", encoding)
    write_answers(
        COLUMNS, find_donor_rows(operations.resolve_model(model), words, resources, **options)
    )
