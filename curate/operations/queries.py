"""Model loading and queries."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from curate.errors import UsageError
from curate.operations.decorator import operation
from curate.operations.options import (
    DataFrame,
    Lexicons,
    ModelOrFile,
    Option,
    Top,
    Translations,
    ensure_list,
)
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    from curate.borrowing.saved.model import OriginModel
    from curate.training.model import Model

_MODEL_CACHE_SIZE = 4
_COLUMN_TYPES: dict[str, type] = {
    "rank": int,
    "cost": float,
    **dict.fromkeys(("loan_probability", "donor_probability", "donor_lang_probability"), float),
    "attested": bool,
}


@operation
def load_model(path: str | Path) -> "Model | OriginModel":
    """Load a model that `curate train`, `curate detect` or `model.save` wrote.

    Parameters
    ----------
    path : path
        The model file.

    Returns
    -------
    Model or OriginModel
        An MLP, an OT model or an origin model.

    Raises
    ------
    DataError
        If the file is missing, corrupt or not a model.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> api.train_mlp(pairs, preset="paper").model.save("en-ja.model")
    >>> api.load_model("en-ja.model").kind
    'mlp'
    """
    from curate.training import model

    return model.load_model(path)


def resolve_model(model: ModelOrFile) -> "Model":
    """Return the MLP or OT model that `model` is or names."""
    loaded = resolve_any_model(model)
    if loaded.kind == "origins":
        raise UsageError(
            "expected a model from `curate train`; got an origin model. Query it with "
            "`curate lookup` or `curate tag`"
        )
    return cast("Model", loaded)


def resolve_origin_model(model: ModelOrFile) -> "OriginModel":
    """Return the origin model that `model` is or names."""
    loaded = resolve_any_model(model)
    if loaded.kind != "origins":
        raise UsageError(
            "expected an origin model from `curate run LANG` or `curate detect --save`; "
            f"got a model of kind '{loaded.kind}'"
        )
    return cast("OriginModel", loaded)


def resolve_any_model(model: ModelOrFile) -> "Model | OriginModel":
    """Return `model`, loading it if it is a path. An unchanged file is loaded only once."""
    if not isinstance(model, str | Path):
        return model
    path = Path(model)
    if not path.is_file():
        return load_model(path)
    status = path.stat()
    return _load_cached_model(
        path, status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size
    )


@lru_cache(maxsize=_MODEL_CACHE_SIZE)
def _load_cached_model(path: Path, *_cache_key: int) -> "Model | OriginModel":
    return load_model(path)


def assign_model_names(models: Sequence[ModelOrFile]) -> dict[str, ModelOrFile]:
    """Key models by file name. In-memory models and duplicate names use the 1-based position."""
    models_by_name: dict[str, ModelOrFile] = {}
    for position, model in enumerate(models, 1):
        name = Path(model).name if isinstance(model, str | Path) else str(position)
        models_by_name[f"{name} ({position})" if name in models_by_name else name] = model
    return models_by_name


@operation
def predict(
    model: ModelOrFile,
    words: str | Sequence[str],
    *,
    top: Top = 1,
    script: Annotated[
        str,
        Option(
            "The script of the answers: native, romaji or ipa.",
            choices="inference.loanwords:SCRIPTS",
        ),
    ] = "native",
    attested: Annotated[
        bool, Option("List loanwords from the training pairs before the model's predictions.")
    ] = True,
    lexicons: Lexicons = None,
) -> DataFrame:
    """Predict the loanwords for donor words, best first.

    Parameters
    ----------
    model : Model or path
        A trained model, or its file.
    words : str or list of str
        Donor words, in their orthography or as /IPA/.

    Returns
    -------
    DataFrame
        The columns `word`, `rank`, `answer`, `cost` and `attested`.

    Raises
    ------
    DataError
        If the model file is unreadable.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> model = api.train_mlp(pairs, preset="paper").model
    >>> api.predict(model, "cup")[["answer", "attested"]].values.tolist()
    [['カップ', True]]
    """
    from curate.inference.loanwords import COLUMNS, predict_rows

    queries = list(map(_to_text, ensure_list(words)))
    rows = predict_rows(resolve_model(model), queries, Resources(lexicons), top, script, attested)
    return build_frame(rows, COLUMNS)


@operation
def explain(
    model: ModelOrFile,
    word: str,
    *,
    candidates: Annotated[
        Sequence[str],
        Option(
            "A form to add to the tableau, in the recipient's orthography or as /IPA/.",
            flag="candidate",
            typed_as=list[str],
            metavar="FORM",
        ),
    ] = (),
    format: Annotated[
        str,
        Option(
            "The format of a tableau: text, latex or html.", choices="inference.explain:FORMATS"
        ),
    ] = "text",
    lexicons: Lexicons = None,
) -> str:
    """Show an MLP's output per segment, an OT model's tableau, or a word's competing origins.

    Parameters
    ----------
    model : Model or path
        A trained model, or its file.
    word : str
        A donor word, in its orthography or as /IPA/. For an origin model, a word of its language.

    Returns
    -------
    str
        The explanation in `format`. A notebook displays a tableau as an HTML table.

    Raises
    ------
    DataError
        If `word` or a candidate cannot be transcribed.
    UsageError
        If `candidates` or `format` is given without an OT model, or an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> model = api.train_mlp(pairs, preset="paper").model
    >>> api.explain(model, "cup").splitlines()[0]
    'cup  /k ˈʌ p/  (training)'
    """
    from curate.inference.explain import explain_word

    return explain_word(
        resolve_any_model(model), word, Resources(lexicons), ensure_list(candidates), format
    )


@operation
def donors(
    model: ModelOrFile,
    words: str | Sequence[str | tuple[str, str]],
    *,
    top: Top = 1,
    lexicons: Lexicons = None,
    translations: Translations = None,
) -> DataFrame:
    r"""Retrieve each word's most likely donors from a lexicon, with its loan probability.

    Parameters
    ----------
    model : Model or path
        An OT model, or its file.
    words : str, or list of str or (word, gloss)
        Words of the recipient language, optionally with their meanings.

    Returns
    -------
    DataFrame
        The columns `word`, `rank`, `answer`, `cost` and `loan_probability`.

    Raises
    ------
    DataError
        If the model file or a lexicon is unreadable.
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
    >>> api.donors(model, "kitabu")["answer"].tolist()
    ['كتاب']
    """
    from curate.inference.donors import COLUMNS, find_donor_rows

    queries = list_glossed_words(words)
    rows = find_donor_rows(
        resolve_model(model), queries, Resources(lexicons, translations=translations), top
    )
    return build_frame(rows, COLUMNS)


def list_glossed_words(words: str | Sequence[str | tuple[str, str]]) -> list[tuple[str, str]]:
    """Return (word, gloss) for each item of `words`, with "" for a missing gloss."""
    glossed_words = (
        word if isinstance(word, tuple | list) else (word, "") for word in ensure_list(words)
    )
    return [(_to_text(word), _to_text(gloss)) for word, gloss in glossed_words]


def build_frame(rows: Sequence[Sequence[object]], columns: Sequence[str]) -> DataFrame:
    """Build the columns directly: for a few rows, several times faster than the constructor."""
    import numpy as np
    import pandas as pd
    from pandas.api.internals import create_dataframe_from_blocks

    text_dtype, names = _get_frame_metadata(tuple(columns))
    blocks = []
    for index, name in enumerate(columns):
        cells = [row[index] for row in rows]
        dtype = _COLUMN_TYPES.get(name)
        values = np.array([cells], dtype) if dtype else pd.array(cells, text_dtype)
        blocks.append((values, np.array([index])))
    frame: pd.DataFrame = create_dataframe_from_blocks(
        blocks, pd.RangeIndex(len(rows)), names.view()
    )
    return frame


@cache
def _get_frame_metadata(columns: tuple[str, ...]) -> tuple[Any, Any]:
    """Return the dtype of text columns, and `columns` as an index. Both are slow to construct."""
    import pandas as pd

    return pd.api.types.pandas_dtype("str"), pd.Index(columns)


def _to_text(value: str) -> str:
    """Convert a missing value to an empty word, which keeps its row and gets no answer."""
    import pandas as pd

    return "" if pd.isna(value) else str(value)
