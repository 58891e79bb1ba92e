"""Word alignment and mining of parallel text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations import options
from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_ENCODING,
    DEFAULT_SEED,
    Contacts,
    Encoding,
    Files,
    Lexicons,
    Option,
    Pair,
    Seed,
    Workdir,
)
from curate.pronunciation.resources import (
    LanguageFile,
    LanguageFiles,
    Resources,
    parse_language_files,
)

if TYPE_CHECKING:
    from curate.borrowing.mine.pipeline import Mined
    from curate.word_alignment.corpus import AlignerName
    from curate.word_alignment.links import Symmetrisation
    from curate.word_alignment.model import TrainedAligner
    from curate.word_alignment.word_align import WordAlignment


SHARD_LINES = 250_000
_ALIGNER = Option(
    "The word aligner: builtin, fast_align or eflomal.",
    typed_as=str,
    metavar="NAME",
    choices="word_alignment.corpus:ALIGNERS",
)
Tokenized = Annotated[
    bool, Option("The text is already tokenized; split it only at ASCII white space.")
]
Symmetrize = Annotated[
    "Symmetrisation | None",
    Option(
        "The method that combines both alignment directions: agreement (the default for "
        "builtin), grow-diag-final-and (the default for other aligners), "
        "grow-diag-final, grow-diag, intersect, union, forward or reverse.",
        typed_as=str,
        metavar="METHOD",
        choices="word_alignment.links:SYMMETRISATIONS",
        noun="method",
    ),
]
Scheduler = Annotated[
    str | None, Option("Align the shards on this Dask scheduler's cluster.", metavar="ADDRESS")
]
ShardLines = Annotated[
    int, Option("The number of lines per shard. Smaller shards use less memory.", lowest=1)
]


@operation
def mine_bitext(
    paths: str | Path | Files,
    pair: Pair,
    *,
    texts: Annotated[
        LanguageFiles,
        Option(
            "A parallel text file and its language. For a two-column file, use sw-en=FILE.",
            flag="text",
            typed_as=list[LanguageFile],
            metavar="LANG=FILE",
        ),
    ] = (),
    pivot: Annotated[
        str | None,
        Option(
            "A third language, usually en, that both languages are translated into.", metavar="LANG"
        ),
    ] = None,
    dictionaries: Annotated[
        LanguageFiles,
        Option(
            "A dictionary of either language. With one for each language, text is optional.",
            flag="dictionary",
            typed_as=list[LanguageFile],
            metavar="[LANG=]FILE",
        ),
    ] = (),
    other_donors: Annotated[
        str | Sequence[str] | Mapping[str, str | Path | None],
        Option(
            "A language that competes with the pair's donor, and its dictionary. Without FILE, "
            "its words come from raw/, else from installed packages.",
            flag="other_donor",
            typed_as=list[str],
            metavar="LANG[=FILE]",
        ),
    ] = (),
    contacts: Contacts = None,
    workdir: Workdir = ".",
    preset: Annotated[
        str,
        Option(
            "The method: default, or paper (fast_align and a Levenshtein threshold).",
            choices="borrowing.mine.pipeline:PRESETS",
        ),
    ] = "default",
    threshold: Annotated[
        float | None,
        Option(
            "The minimum score of a kept pair: by default 0.3, or 0.501 with --preset paper. "
            "Changing it reuses the cached word alignments.",
            lowest=0,
            highest=1,
        ),
    ] = None,
    aligner: Annotated["AlignerName | None", _ALIGNER] = None,
    symmetrize: Symmetrize = None,
    links: Annotated[
        Files,
        Option(
            "Precomputed Pharaoh links, named like news.sw-en.links. Implies --tokenized.",
            typed_as=list[Path],
        ),
    ] = (),
    tokenized: Tokenized = False,
    lexicons: Lexicons = None,
    seed: Seed = DEFAULT_SEED,
    encoding: Encoding = DEFAULT_ENCODING,
    scheduler: Scheduler = None,
    shard_lines: ShardLines = SHARD_LINES,
) -> "Mined":
    r"""Mine loanwords from parallel text, from dictionaries, or from both.

    Parameters
    ----------
    paths : path or list of paths
        Parallel text: files, directories or zip archives. May be empty with `dictionaries`.
    texts : dict of language code to path
    dictionaries : path, list of paths, or dict of language code to path

    Returns
    -------
    named tuple
        The pairs in `kept` and `rejected`, with `translations`, `skipped`, `lines`, `forms` and
        `unread`.

    Raises
    ------
    DataError
        If an input is unreadable, or the sides of a text differ in length.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> _ = Path("news.en").write_text("the bus\nthe hotel\na bus\n" * 20)
    >>> _ = Path("news.sw").write_text("basi hilo\nhoteli hilo\nbasi moja\n" * 20)
    >>> api.mine_bitext(["news.en", "news.sw"], "en-sw").lines
    {'sw-en': 60}
    """
    from curate.borrowing.donor_sources import parse_donor_sources
    from curate.borrowing.mine import pipeline

    return pipeline.mine_bitext(
        options.ensure_paths(paths),
        pair,
        Resources(lexicons),
        texts=texts,
        pivot=pivot,
        dictionaries=parse_language_files(dictionaries),
        other_donors=parse_donor_sources(other_donors, Path(workdir), "other_donors"),
        contacts=Path(contacts) if contacts else None,
        preset=preset,
        threshold=threshold,
        aligner=aligner,
        symmetrize=symmetrize,
        links=options.ensure_paths(links),
        tokenized=tokenized,
        seed=seed,
        encoding=encoding,
        scheduler=scheduler,
        shard_lines=shard_lines,
    )


@operation
def word_align(
    left: str | Path | Sequence[str],
    right: str | Path | Sequence[str],
    *,
    pair: Annotated[
        str | None,
        Option(
            "The codes of both languages.  [default: from the file names]", metavar="LEFT-RIGHT"
        ),
    ] = None,
    tokenized: Tokenized = False,
    aligner: Annotated["AlignerName", _ALIGNER] = "builtin",
    symmetrize: Symmetrize = None,
    load: Annotated[
        "str | Path | TrainedAligner | None",
        Option("Initialise from a saved aligner.", typed_as=Path),
    ] = None,
    seed: Seed = DEFAULT_SEED,
    encoding: Encoding = DEFAULT_ENCODING,
    scheduler: Scheduler = None,
    shard_lines: ShardLines = SHARD_LINES,
) -> "WordAlignment":
    """Align the words of two parallel files, and output the links in Pharaoh format.

    Parameters
    ----------
    left : path or list of str
        A file with one sentence per line, or the sentences.
    right : path or list of str
        The translations, line by line.

    Returns
    -------
    WordAlignment
        `lines` has the `links` of each line, `skipped` the lines that were not aligned, and
        `aligner` the trained aligner.

    Raises
    ------
    DataError
        If the sides differ in length.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> left, right = ["a b", "a c", "b c"] * 20, ["x y", "x z", "y z"] * 20
    >>> api.word_align(left, right, tokenized=True).lines["links"].iloc[0]
    '0-0 1-1'
    """
    from curate.word_alignment import inputs, word_align as stage

    bitext = inputs.build_bitext(left, right, encoding)
    shards = stage.align_bitext(
        bitext,
        pair=pair,
        tokenized=tokenized,
        aligner=aligner,
        symmetrize=symmetrize,
        load=load,
        seed=seed,
        scheduler=scheduler,
        shard_lines=shard_lines,
    )
    return stage.merge_shard_results(list(shards), bitext, tokenized=tokenized)
