"""Word sources for a lexicon: installed packages and corpora."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from curate.core.atomic import list_files
from curate.core.package_data import get_package_directory
from curate.core.progress import start_task
from curate.core.text_io import stream_sentences, strip_compression_suffix
from curate.errors import DataError
from curate.phonology.languages import Language, normalise_code
from curate.phonology.languages.rewrites import compile_rewriter

BILLION = 1e9
# Languages for which wordfreq uses a code other than the standard one.
_WORDFREQ_CODES = {"tl": "fil", "no": "nb", "hr": "sh", "bs": "sh", "sr": "sh"}


class FrequencyList(NamedTuple):
    """`frequencies` are per billion words, or all 0 if unknown. `lines` are file line numbers."""

    name: str
    frequencies: dict[str, float]
    lines: Mapping[str, object] | None = None


def find_installed_packages(code: str) -> list[str]:
    """Return the packages with words for `code`. wordfreq itself would fall back to English."""
    data, name = get_package_directory("wordfreq") / "data", _WORDFREQ_CODES.get(code, code)
    in_wordfreq = any((data / f"{size}_{name}.msgpack.gz").is_file() for size in ("small", "large"))
    packages = ["wordfreq"] if in_wordfreq else []
    if find_spec(f"gruut_lang_{code}"):
        packages.append(f"gruut-lang-{code}")
    return packages


def list_frequent_words(language: Language, count: int) -> list[str]:
    """Return wordfreq's `count` most frequent words of `language`, in their standard spelling."""
    import wordfreq

    words = wordfreq.top_n_list(_WORDFREQ_CODES.get(language.code, language.code), count)
    return _unfold_words(words, language)


def _unfold_words(words: Sequence[str], language: Language) -> list[str]:
    """Undo wordfreq's case folding, which turns ß into ss and ς into σ."""
    return compile_rewriter(language.unfold)(words)


def load_installed_words(package: str, language: Language) -> FrequencyList:
    if package == "wordfreq":
        import wordfreq

        shares = wordfreq.get_frequency_dict(_WORDFREQ_CODES.get(language.code, language.code))
        share_by_word = dict(
            zip(_unfold_words(list(shares), language), shares.values(), strict=True)
        )
        return FrequencyList(package, _scale_per_billion(share_by_word, language, total=1))
    # Only the words are used, so that the lexicon's notation matches `curate pronounce`.
    database = get_package_directory(package.replace("-", "_")) / "lexicon.db"
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as connection:
        rows = connection.execute("SELECT word FROM word_phonemes")
        words = [word.partition("(")[0] for (word,) in rows]  # martin(2) is a second reading
    return FrequencyList(package, _scale_per_billion(dict.fromkeys(words, 0), language, total=1))


def add_frequencies(words: FrequencyList, language: Language) -> FrequencyList:
    """Replace the frequencies of `words` with those of wordfreq."""
    wordfreq_frequencies = load_installed_words("wordfreq", language).frequencies
    normalise_spelling = _build_spelling_normaliser(language)
    keys = {word: normalise_spelling(word) for word in words.frequencies}
    # A spelling such as Swiss strasse takes the frequency of the standard one.
    standard_keys = _unfold_words([key.casefold() for key in keys.values()], language)
    frequencies = {
        word: wordfreq_frequencies.get(key) or wordfreq_frequencies.get(standard_key, 0)
        for (word, key), standard_key in zip(keys.items(), standard_keys, strict=True)
    }
    return words._replace(frequencies=frequencies)


def find_corpus_files(paths: Sequence[Path], code: str) -> list[Path]:
    """Expand each directory in `paths` to its files named `*.CODE`; keep files unchanged."""
    files = []
    for path in paths:
        matching_files = [
            f
            for f in list_files(path)
            if normalise_code(strip_compression_suffix(f).suffix[1:]) == code
        ]
        if path.is_dir() and not matching_files:
            raise DataError(f"{path}: no file in this directory is named like corpus.{code}")
        files += matching_files if path.is_dir() else [path]
    return list(dict.fromkeys(files))


def count_corpus_words(files: Sequence[Path], language: Language, encoding: str) -> FrequencyList:
    from curate.formats.bitext.tokenization import tokenize

    counts: Counter[str] = Counter()
    with start_task("Counting words", len(files)) as advance:
        for file in files:
            for line in stream_sentences(file, encoding):
                counts.update(tokenize(line, language))
            advance(1)
    return FrequencyList("corpus", _scale_per_billion(counts, language, counts.total()))


def _build_spelling_normaliser(language: Language) -> Callable[[str], str]:
    """Build a function that lower-cases a spelling and removes its optional marks."""
    marks = str.maketrans("", "", language.optional_marks)
    return lambda spelling: language.lower(language.normalise(spelling)).translate(marks)


def _scale_per_billion(
    counts: Mapping[str, float], language: Language, total: float
) -> dict[str, float]:
    frequencies: dict[str, float] = {}
    for word, count in zip(
        map(_build_spelling_normaliser(language), counts), counts.values(), strict=True
    ):
        frequencies[word] = frequencies.get(word, 0) + count * BILLION / total
    return frequencies
