"""Inputs of `word-align`: the two sides of the text, and their languages."""

from collections.abc import Sequence
from pathlib import Path

from curate.core.text_io import strip_compression_suffix
from curate.errors import DataError, UsageError
from curate.formats.bitext.corpora import Bitext, build_parallel_bitext
from curate.phonology.languages import (
    Language,
    find_language_files,
    load_language,
    normalise_code,
    parse_pair,
)
from curate.word_alignment.corpus import AlignmentConfig
from curate.word_alignment.model import TrainedAligner, load_aligner

TextInput = str | Path | Sequence[str]
_UNDETERMINED_LANGUAGE = Language(code="und")


def build_bitext(left: TextInput, right: TextInput, encoding: str) -> Bitext:
    if isinstance(left, str | Path) and isinstance(right, str | Path):
        return build_parallel_bitext(Path(left), Path(right), encoding)
    if isinstance(left, str | Path) or isinstance(right, str | Path):
        raise UsageError("left and right must both be paths or both be lists; got one of each")
    if len(left) != len(right):
        raise DataError(f"left has {len(left):,} sentences but right has {len(right):,}")
    line_numbers = range(1, len(left) + 1)
    return Bitext(
        "lines", (Path("left"), Path("right")), lambda: zip(line_numbers, left, right, strict=True)
    )


def build_alignment_config(
    bitext: Bitext, pair: str | None, *, tokenized: bool, load: str | Path | TrainedAligner | None
) -> AlignmentConfig:
    """Build the config, taking the languages from `load`, else `pair`, else the file suffixes."""
    trained = load_aligner(Path(load)) if isinstance(load, str | Path) else load
    suffix_codes = [
        normalise_code(strip_compression_suffix(file).suffix[1:]) for file in bitext.files
    ]
    left, right = parse_pair(pair) if pair else map(_get_language_or_default, suffix_codes)
    if trained:
        for side, code in zip((left, right), trained.codes, strict=True):
            if _UNDETERMINED_LANGUAGE.code not in (code, side.code) and code != side.code:
                aligner_pair = "-".join(trained.codes)
                raise UsageError(f"the aligner is for {aligner_pair}, not {left.code}-{right.code}")
        left, right = map(_get_language_or_default, trained.codes)
    return AlignmentConfig((left, right), "given" if tokenized else "all", trained=trained)


def _get_language_or_default(code: str) -> Language:
    return load_language(code) if find_language_files(code) else _UNDETERMINED_LANGUAGE
