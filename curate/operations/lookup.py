"""The origin of single words."""

from collections.abc import Sequence
from typing import Annotated

from curate.errors import UsageError, format_option
from curate.operations.decorator import operation
from curate.operations.options import DataFrame, Lexicons, ModelOrFile, Option
from curate.operations.queries import build_frame, list_glossed_words, resolve_origin_model
from curate.pronunciation.resources import Resources


@operation
def lookup(
    model: ModelOrFile,
    words: str | Sequence[str | tuple[str, str]],
    *,
    gloss: Annotated[
        str, Option("The word's meaning. Requires exactly one word.", metavar="TEXT")
    ] = "",
    lexicons: Lexicons = None,
) -> DataFrame:
    r"""Look up the origin of words, including inflected forms and unlisted words.

    Parameters
    ----------
    model : OriginModel or path
        An origin model, or its file.
    words : str, or list of str or (word, gloss)
        Words of the model's language, in any inflection, optionally with their meanings.

    Returns
    -------
    DataFrame
        One row per word, with its `lemma`, its `verdict` and the origin table's columns.

    Raises
    ------
    DataError
        If the model file is unreadable.
    UsageError
        If `model` is not an origin model, or `gloss` is given for several words.

    Examples
    --------
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\n", "utf-8")
    >>> words = pd.DataFrame({"word": ["kitabu", "maji"], "origin": ["ar", "native"]})
    >>> _ = api.detect(words, language="sw", donors={"ar": "ar.tsv"}, save="sw.model")
    >>> api.lookup("sw.model", ["Kitabu", "maji"])[["verdict", "donor_lang"]].values.tolist()
    [['loan', 'ar'], ['native', '']]
    """
    from curate.inference.origins.lookup import COLUMNS, look_up_rows

    queries = apply_gloss(list_glossed_words(words), gloss)
    return build_frame(
        look_up_rows(resolve_origin_model(model), queries, Resources(lexicons)), COLUMNS
    )


def apply_gloss(queries: list[tuple[str, str]], gloss: str) -> list[tuple[str, str]]:
    """Return the only (word, gloss) of `queries` with `gloss`, or all of them if it is empty."""
    if gloss and len(queries) != 1:
        raise UsageError(
            f"{format_option('gloss')} requires exactly one word; got {len(queries)}. "
            "Give each word its own gloss in the input"
        )
    return [(" ".join(word.split()), gloss or word_gloss) for word, word_gloss in queries]
