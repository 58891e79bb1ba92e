"""Loanword detection in a word list."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_ENCODING,
    DEFAULT_SEED,
    Contacts,
    Corrections,
    Encoding,
    Files,
    Lexicons,
    Option,
    Seed,
    Workdir,
    ensure_paths,
)
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    import pandas as pd


@operation
def detect(
    wordlist: "str | Path | pd.DataFrame | Iterable[str] | Mapping[str, str]",
    *,
    language: Annotated[
        str | None,
        Option(
            "The code of the words' language, or a value of the list's language column.  "
            "[default: from the list, or und (undetermined)]",
            metavar="LANG",
        ),
    ] = None,
    word_column: Annotated[
        str | None,
        Option(
            "The name or number of the word column.  [default: from the header]",
            metavar="NAME",
        ),
    ] = None,
    donors: Annotated[
        str | Sequence[str] | Mapping[str, str | Path | None],
        Option(
            "A candidate donor language, and its dictionary or word list. Without FILE, its words "
            "come from the input list, else from raw/, else from installed packages.  "
            "[default: the language's contact languages]",
            flag="donor",
            typed_as=list[str],
            metavar="LANG[=FILE]",
        ),
    ] = (),
    gloss_language: Annotated[str, Option("The language of the glosses.", metavar="LANG")] = "en",
    texts: Annotated[
        Files,
        Option(
            "Parallel text with the gloss language, as a source of glosses and word counts.",
            flag="text",
            typed_as=list[Path],
            metavar="PATH",
        ),
    ] = (),
    ignore_etymologies: Annotated[
        bool, Option("Do not use dictionaries' etymologies as labels.")
    ] = False,
    save: Annotated[
        str | Path | None,
        Option("Also write the origin model, for lookup and tag.", typed_as=Path, metavar="MODEL"),
    ] = None,
    contacts: Contacts = None,
    corrections: Corrections = None,
    workdir: Workdir = ".",
    lexicons: Lexicons = None,
    encoding: Encoding = DEFAULT_ENCODING,
    seed: Seed = DEFAULT_SEED,
) -> "pd.DataFrame":
    r"""Estimate the origin of each word in a word list or dictionary.

    Parameters
    ----------
    wordlist : path, DataFrame, list of str, or dict of word to gloss
        Words, optionally with glosses.
    donors : str, list of str, or dict of language code to path

    Returns
    -------
    DataFrame
        Every input row, in order, with `loan_probability`, `donor_lang`, `donor`, `route`, `base`
        and `origin_source`. A row that could not be scored has a `reason`.

    Raises
    ------
    DataError
        If the word list or a donor's dictionary is unreadable.
    UsageError
        If a language code is invalid.

    Examples
    --------
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\nخبر\tx a b a r\n", "utf-8")
    >>> words = pd.DataFrame({"word": ["kitabu", "maji"], "gloss": ["book", "water"]})
    >>> api.detect(words, language="sw", donors={"ar": "ar.tsv"})["donor"].iloc[0]
    'كتاب'
    """
    from curate.borrowing.detect.pipeline import DetectConfig, detect_origins
    from curate.borrowing.donor_sources import parse_donor_sources

    config = DetectConfig(
        language,
        word_column,
        gloss_language,
        ensure_paths(texts),
        Path(contacts) if contacts else None,
        ignore_etymologies,
        Path(workdir),
        encoding,
        seed,
    )
    donor_sources = parse_donor_sources(donors, Path(workdir), "donors")
    table, recipients = detect_origins(
        wordlist, donor_sources, Resources(lexicons, corrections=corrections), config
    )
    if save:
        from curate.borrowing.saved.builder import build_origin_model
        from curate.phonology.languages import load_language

        build_origin_model(table, recipients, load_language(gloss_language), seed).save(save)
    return table
