"""Stages on pair tables. Each first runs the prerequisite stages that its input lacks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.errors import UsageError
from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_ENCODING,
    DEFAULT_SEED,
    DataFrame,
    Encoding,
    Lexicons,
    Option,
    Seed,
)
from curate.pronunciation.resources import CorrectionsFile, Resources

if TYPE_CHECKING:
    import pandas as pd

    from curate.formats.tables.outcome import Outcome


@operation
def read_pairs(path: str | Path, encoding: Encoding = DEFAULT_ENCODING) -> DataFrame:
    """Read a pair table.

    Parameters
    ----------
    path : path
        A table that a command or `export` wrote.

    Returns
    -------
    DataFrame
        The pairs, indexed by line number in the file.

    Raises
    ------
    DataError
        If the file is missing or is not a valid pair table.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> _ = api.export(pairs, "pairs.tsv")
    >>> api.read_pairs("pairs.tsv")["donor"].to_dict()
    {2: 'bus', 3: 'cup', 4: 'map'}
    """
    from curate.formats.tables import pairs

    return pairs.read_pairs(Path(path), encoding)


@operation
def apply_corrections(
    table: "pd.DataFrame | Outcome",
    corrections: CorrectionsFile,
    *,
    align: bool = False,
    lexicons: Lexicons = None,
) -> "Outcome":
    """Apply review decisions to a pair table, or to a stage's `Outcome`.

    Parameters
    ----------
    table : DataFrame or Outcome
        The pairs. With an `Outcome`, decisions also apply to its rejected rows.
    corrections : path, DataFrame or None
        Decisions saved from the report.
    align : bool
        Also pronounce and align the result, even if `corrections` is None.

    Returns
    -------
    Outcome
        The corrected rows, and the rejected rows.

    Raises
    ------
    DataError
        If the table or the corrections are invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> decisions = pd.DataFrame([{"donor": "bus", "recipient": "バス", "decision": "reject"}])
    >>> api.apply_corrections(pairs, decisions).kept["donor"].tolist()
    ['cup', 'map']
    """
    from curate.datasets.review.apply import correct_table

    return correct_table(table, Resources(lexicons, corrections=corrections), align=align)


@operation
def pronounce(table: DataFrame, *, lexicons: Lexicons = None) -> "Outcome":
    """Add the pronunciations of donor and recipient, and the source of each.

    Parameters
    ----------
    table : DataFrame
        A pair table.

    Returns
    -------
    Outcome
        The rows with `donor_ipa` and `recipient_ipa`, and those that could not be transcribed.

    Raises
    ------
    DataError
        If the table or a lexicon is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> api.pronounce(pairs).kept["recipient_ipa"].iloc[0]
    'b a s u'
    """
    from curate.datasets.align.prerequisites import ensure_pronounced

    return ensure_pronounced(table, Resources(lexicons))


@operation
def align(table: DataFrame, *, lexicons: Lexicons = None) -> "Outcome":
    """Align each donor segment with its recipient segment and any inserted consonant and vowel.

    Parameters
    ----------
    table : DataFrame
        A pair table. Missing pronunciations are added first.

    Returns
    -------
    Outcome
        The aligned rows, and those that could not be pronounced or aligned.

    Raises
    ------
    DataError
        If the table or a lexicon is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> api.align(pairs).kept["head"].iloc[0]
    'b a s'
    """
    from curate.datasets.align.prerequisites import ensure_aligned

    return ensure_aligned(table, Resources(lexicons))


@operation
def split(
    table: DataFrame,
    *,
    dev: Annotated[
        float, Option("The fraction of rows in the dev split.", lowest=0, highest=1)
    ] = 0.1,
    test: Annotated[
        float, Option("The fraction of rows in the test split.", lowest=0, highest=1)
    ] = 0.1,
    seed: Seed = DEFAULT_SEED,
) -> "Outcome":
    """Split a table into train, dev and test, keeping each word family in one split.

    Parameters
    ----------
    table : DataFrame
        A pair table.

    Returns
    -------
    Outcome
        The rows with a `split` column.

    Raises
    ------
    DataError
        If the table is invalid.
    UsageError
        If `dev` or `test` is out of range, or their sum is not less than 1.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> sorted(api.split(pairs, dev=0, test=0.34).kept["split"])
    ['test', 'train', 'train']
    """
    from curate.datasets.split import split_pairs

    return split_pairs.split(table, dev=dev, test=test, seed=seed)


@operation
def validate(table: DataFrame) -> DataFrame:
    """Check a table against its schema, and list every violation.

    Parameters
    ----------
    table : DataFrame
        A table of pairs, or another table that a command writes.

    Returns
    -------
    DataFrame
        One row per violation, with `row`, `column` and `cause`. Empty if the table is valid.

    Raises
    ------
    UsageError
        If `table` is not a DataFrame.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> api.validate(pairs).empty
    True
    >>> api.validate(pairs.assign(kind="lone"))["column"].unique().tolist()
    ['kind']
    """
    import pandas as pd

    from curate.formats.tables.validation import validate_table as find_violations

    if not isinstance(table, pd.DataFrame):
        raise UsageError(f"table must be a DataFrame; got {type(table).__name__}")
    return pd.DataFrame(find_violations(table), columns=["row", "column", "cause"])
