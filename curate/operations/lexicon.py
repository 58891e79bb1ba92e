"""Pronunciation dictionaries, and the list of supported languages."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_ENCODING,
    Encoding,
    Files,
    Lexicons,
    Option,
    ensure_paths,
)
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    from curate.formats.tables.outcome import Outcome
    from curate.pronunciation.language_listing import LanguageRow


@operation
def lexicon(
    code: str,
    *,
    words: Annotated[
        str | Path | Sequence[str] | None,
        Option("A word list: one word per line, optionally with a count.", typed_as=Path),
    ] = None,
    corpus: Annotated[
        Files,
        Option(
            "Text to add words from: a file, or a directory of NAME.LANG files.",
            typed_as=list[Path],
        ),
    ] = (),
    installed: Annotated[
        bool | None,
        Option("Include the words of installed packages.  [default: on unless --words is given]"),
    ] = None,
    top: Annotated[
        int | None, Option("Keep only this number of the most frequent words.", lowest=1)
    ] = None,
    lexicons: Lexicons = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> "Outcome":
    """Build a pronunciation dictionary with frequencies.

    An interrupted run resumes when repeated.

    Parameters
    ----------
    code : str
        An ISO 639 language code.
    words : path or list of str
        A list of str is read as words, not as paths.

    Returns
    -------
    Outcome
        `kept` has `word`, `ipa` and `frequency`, most frequent first. `rejected` has the words
        that could not be transcribed.

    Raises
    ------
    DataError
        If an input file is unreadable.
    UsageError
        If there is no source of words, or an option is invalid.

    Examples
    --------
    >>> api.lexicon("sw", words=["kitabu"]).kept["ipa"].tolist()
    ['k i t a b u']
    """
    from curate.pronunciation.lexicon import builder

    return builder.build_lexicon(
        code,
        Resources(lexicons),
        words=words,
        corpus=ensure_paths(corpus),
        installed=installed,
        top=top,
        encoding=encoding,
    )


@operation
def languages(
    codes: str | Sequence[str] = (),
    *,
    every: Annotated[
        bool, Option("Also list the languages that only a third-party library supports.")
    ] = False,
) -> "list[LanguageRow]":
    """List languages with their pronunciation source, its measured error rate, and examples.

    Parameters
    ----------
    codes : str or list of str
        ISO 639 codes. If empty, all languages that have a language file.

    Returns
    -------
    list of LanguageRow
        Named tuples of `code`, `name`, `script`, `source`, `phone_error`, `examples` and
        `is_unvalidated`, which is true if no speaker has checked the rules.

    Raises
    ------
    UsageError
        If a code is invalid.

    Examples
    --------
    >>> [language.name for language in api.languages("sw")]
    ['Swahili']
    """
    from curate.pronunciation.language_listing import list_languages

    return list_languages([codes] if isinstance(codes, str) else codes, include_all=every)
