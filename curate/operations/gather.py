"""Collection of pairs from dictionaries and lists."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import Lexicons, Option, Pair, ensure_list
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    import pandas as pd

    from curate.formats.tables.outcome import Outcome


@operation
def gather(
    source: "str | Path | pd.DataFrame | Sequence[str | Path | pd.DataFrame]",
    pair: Pair,
    *,
    donor_column: Annotated[
        str, Option("The donor column's name, or its number if there is no header.")
    ] = "donor",
    recipient_column: Annotated[
        str, Option("The recipient column's name, or its number if there is no header.")
    ] = "recipient",
    filter: Annotated[
        bool,
        Option("Reject pairs whose donor is only a translation. Always on for dictionary glosses."),
    ] = False,
    pronounce: Annotated[
        bool,
        Option("Also add the IPA, as `pronounce` does, reusing the filter's transcriptions."),
    ] = False,
    encoding: Annotated[
        str | None, Option("The text encoding of the sources.  [default: utf-8]")
    ] = None,
    sheet: Annotated[
        str | None, Option("The worksheet to read.  [default: the first that has the columns]")
    ] = None,
    lexicons: Lexicons = None,
) -> "Outcome":
    """Build a table of donor-recipient word pairs from dictionaries and lists.

    Parameters
    ----------
    source : str, path, DataFrame, or a list of these
        "jmdict", "jmnedict", a dictionary, a CLDF data set, or a list of pairs, such as the
        output of `detect`.

    Returns
    -------
    Outcome
        The pair table in `kept`, and the other rows in `rejected`, each with a `reason`.

    Raises
    ------
    DataError
        If a source is unreadable or lacks the columns.
    UsageError
        If `pair` is not two language codes.

    Examples
    --------
    >>> words = pd.DataFrame({"donor": ["bus", "dog"], "recipient": ["バス", "イヌ"]})
    >>> kept, rejected = api.gather(words, "en-ja", filter=True)
    >>> kept["donor"].tolist(), rejected["donor"].tolist()
    (['bus'], ['dog'])
    """
    import pandas as pd

    from curate.datasets.gather import gather_pairs
    from curate.datasets.gather.sources import InputLayout
    from curate.phonology.languages import parse_pair

    languages = parse_pair(pair)
    return gather_pairs.gather(
        [source] if isinstance(source, pd.DataFrame) else ensure_list(source),
        languages,
        InputLayout(donor_column, recipient_column, encoding, sheet),
        filter_lists=filter,
        add_ipa=pronounce,
        pronouncers=Resources(lexicons).get_pronouncer_factory(languages),
    )
