"""Translation of out-of-vocabulary words."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_ENCODING,
    TRANSLATIONS_TYPE_NAME,
    Encoding,
    Lexicons,
    Option,
    ensure_list,
)
from curate.operations.queries import resolve_any_model
from curate.pronunciation.resources import LanguageFile, Resources, TranslationsOrFile

if TYPE_CHECKING:
    from curate.formats.tables.outcome import Outcome
    from curate.operations.options import ModelOrFile


@operation
def translate_oov(
    text: str | Path | Iterable[str],
    models: Annotated[
        "ModelOrFile | Iterable[ModelOrFile]",
        Option(
            "An origin model, or an OT model for each donor language.",
            flag="model",
            typed_as=list[Path],
        ),
    ],
    known: Annotated[
        str | Path | Iterable[str] | None,
        Option("The in-vocabulary words: a word list, or the training text.", typed_as=Path),
    ] = None,
    translations: Annotated[
        TranslationsOrFile,
        Option(
            "A donor language's dictionary, in any format. The target language needs none.",
            typed_as=list[LanguageFile],
            metavar="[LANG=]FILE",
            type_name=TRANSLATIONS_TYPE_NAME,
        ),
    ] = None,
    *,
    lexicons: Lexicons = None,
    threshold: Annotated[
        float, Option("The minimum confidence of a kept translation.", lowest=0, highest=1)
    ] = 0.5,
    names: Annotated[bool, Option("Also translate capitalised words.")] = False,
    encoding: Encoding = DEFAULT_ENCODING,
) -> "Outcome":
    r"""Translate a text's out-of-vocabulary loanwords through their donors.

    Parameters
    ----------
    text : path or iterable of str
        Text in the recipient language.
    models : OriginModel, Model, path, or a list of these
    known : path or iterable of str

    Returns
    -------
    Outcome
        One row per word of `text` that is not in `known`: in `kept` with its `donor`,
        `translation` and `confidence`, or else in `rejected`.

    Raises
    ------
    DataError
        If an input is unreadable.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["كتاب", "خبر"], "recipient": ["kitabu", "habari"]}
    >>> pairs = api.gather(pd.DataFrame(words), "ar-sw").kept
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\nخبر\tx a b a r\n", "utf-8")
    >>> _ = Path("sw.tsv").write_text("kitabu\tk i t a b u\nhabari\th a b a r i\n")
    >>> lexicons = {"ar": "ar.tsv", "sw": "sw.tsv"}
    >>> model, _ = api.train_ot(pairs, preset="small", lexicons=lexicons)
    >>> glosses = {"كتاب": {"book": 1.0}}
    >>> outcome = api.translate_oov(["kitabu"], models=model, translations=glosses, threshold=0)
    >>> outcome.kept["translation"].tolist()
    ['book']
    """
    from curate.inference.oov import translate

    return translate.translate_oov(
        text,
        list(map(resolve_any_model, ensure_list(models))),
        known or (),
        Resources(lexicons, translations=translations),
        threshold=threshold,
        names=names,
        encoding=encoding,
    )
