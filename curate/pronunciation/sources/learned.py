"""G2P models trained on a lexicon, for the words that it lacks."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING

from msgspec.structs import replace

from curate.core import progress
from curate.core.archive import Archive, load_archive
from curate.core.cache import compute_code_digest, get_cache_path
from curate.core.kernels import use_interpreter
from curate.core.package_data import get_package_directory
from curate.errors import DataError, format_character
from curate.phonology.languages import Language
from curate.phonology.segments import BOUNDARY, strip_stress_and_boundaries
from curate.pronunciation.sources import cmu
from curate.pronunciation.transcriber import Transcriber, TranscriptionResult, build_failure
from curate.transducer.g2p import LearnedG2P, load_g2p, to_nfd, train_g2p
from curate.transducer.settings import NetworkSettings

if TYPE_CHECKING:
    from curate.pronunciation.lexicon_reader import Lexicon

# Chosen on the dev words of SIGMORPHON 2021.
SETTINGS = NetworkSettings(
    networks=("letters", "letters-backward"),
    window=5,
    ngram_weight=0.35,
    epochs=12,
    sample=130_000,
    discount=0.0,
)
# One small network, since it is trained on first use. It runs backward because English stress is
# assigned from the end of the word.
_ENGLISH_SETTINGS = replace(
    SETTINGS,
    networks=("letters-backward",),
    window=4,
    hidden=(192, 96),
    boundaries=False,
    epochs=5,
    sample=200_000,
    ngram=5,
    beam=3,
    rate=0.008,
    dropout=0.0,
    decay=0.05,
)
# Limits on the lexicon's word count and alphabet size. A logographic script has too many
# characters for the model to generalise.
_MIN_WORD_COUNT, _MAX_ALPHABET_SIZE = 300, 400
_MAX_WORD_COUNT = 100_000
# Every Nth word is held out, up to the maximum, to compare the model with the rules.
_HELD_OUT_STRIDE, _MAX_HELD_OUT_COUNT = 10, 500
_ENGLISH_LETTERS = frozenset(ascii_lowercase + "'")
# English spellings of Latin letters that have no Unicode decomposition, as used in names.
_LETTER_REPLACEMENTS = str.maketrans(
    {"ı": "i", "ð": "d", "þ": "th", "ə": "e", "ħ": "h", "ŋ": "ng", "ʻ": "'"}
)
# The source of a pronunciation that was learned from the user's lexicon.
LEARNED_SOURCE = "learned"
_ARCHIVE_KIND = "learned pronunciation"

Pronunciations = Mapping[str, Sequence[Sequence[str]]]


def predict_english(words: Sequence[str]) -> list[TranscriptionResult]:
    """Transcribe English `words` with a model trained on CMUdict. Unknown letters give errors."""
    return _transcribe_with_model(
        words,
        _normalise_english,
        load_english_model,
        _ENGLISH_LETTERS,
        cmu.PREDICTED_SOURCE,
    )


def load_english_model() -> LearnedG2P:
    """Return the model that `predict_english` uses, training it if it is not cached."""
    return _load_english_model(_get_english_cache_path())


def train_english_g2p(excluded_words: Container[str] = ()) -> LearnedG2P:
    """Train on the first CMUdict pronunciation of each word that is not in `excluded_words`."""
    pronunciations = {
        word: [cmu.to_ipa(arpabet).split()]
        for word, arpabet in cmu.load_arpabet_index().items()
        if _ENGLISH_LETTERS.issuperset(word) and word not in excluded_words
    }
    return train_g2p(pronunciations, _ENGLISH_SETTINGS, "Learning English spelling")


def train_transcriber(
    lexicon: "Lexicon", language: Language, rules: Transcriber | None
) -> Transcriber | None:
    """Train a transcriber on `lexicon`.

    Return None if `lexicon` is outside the size limits, or if `rules` have an equal or lower phone
    error on held-out entries.
    """
    pronunciations: defaultdict[str, list[list[str]]] = defaultdict(list)
    for word, ipa in zip(lexicon.words, lexicon.ipa, strict=True):
        if BOUNDARY not in word:
            pronunciations[language.normalise(word)].append(ipa.split())
    words = sorted(pronunciations)[:: -(-len(pronunciations) // _MAX_WORD_COUNT) or 1]

    def normalise_word(word: str) -> str:
        return to_nfd(language.lower(word))

    if (
        len(words) < _MIN_WORD_COUNT
        or len(set(normalise_word("".join(words)))) > _MAX_ALPHABET_SIZE
    ):
        return None
    held_out = {
        word: pronunciations[word]
        for word in words[:: max(_HELD_OUT_STRIDE, len(words) // _MAX_HELD_OUT_COUNT)]
    }
    rule_error = _compute_phone_error(rules, held_out) if rules else 1.0
    if rule_error == 0:
        return None

    def train() -> LearnedG2P:
        progress.log.info("Training a G2P model on the lexicon, for out-of-vocabulary words")
        training: defaultdict[str, list[list[str]]] = defaultdict(list)
        for word in words:
            if word not in held_out:
                training[normalise_word(word)] += pronunciations[word]
        return train_g2p(training, SETTINGS, f"Learning {language.name or language.code} spelling")

    digest = hashlib.sha256(
        repr([(normalise_word(word), pronunciations[word]) for word in words]).encode()
    )
    model = _load_or_train(
        _get_cache_path("spelling.npz", digest.hexdigest(), SETTINGS), SETTINGS, train
    )

    def transcribe(queries: Sequence[str]) -> list[TranscriptionResult]:
        return _transcribe_with_model(
            queries, normalise_word, lambda: model, model.letters, LEARNED_SOURCE
        )

    model_error = _compute_phone_error(transcribe, held_out)
    progress.log.debug("Phone error: learned %.3f, rules %.3f", model_error, rule_error)
    return transcribe if model_error < rule_error else None


def _normalise_english(word: str) -> str:
    return cmu.to_headword(word).translate(_LETTER_REPLACEMENTS).strip("'")


def _transcribe_with_model(
    words: Sequence[str],
    normalise_word: Callable[[str], str],
    load_model: Callable[[], LearnedG2P],
    alphabet: frozenset[str],
    source: str,
) -> list[TranscriptionResult]:
    """`load_model` is called only if at least one word is spelled entirely in `alphabet`."""
    spellings = list(map(normalise_word, words))
    readable = [text for text in dict.fromkeys(spellings) if text and alphabet.issuperset(text)]
    predictions = dict(zip(readable, load_model()(readable), strict=True)) if readable else {}
    readings = []
    for word, letters in zip(words, spellings, strict=True):
        if variants := predictions.get(letters):
            readings.append(TranscriptionResult(variants, source))
        elif unknown_letters := [
            text for text in word if not alphabet.issuperset(normalise_word(text))
        ]:
            readings.append(
                build_failure(
                    f"unreadable letter: {format_character(unknown_letters[0])} in {word}"
                )
            )
        else:
            readings.append(
                build_failure(f"no sound in '{word}'" if letters else f"no letters: '{word}'")
            )
    return readings


def _compute_phone_error(transcribe: Transcriber, pronunciations: Pronunciations) -> float:
    """Return the mean normalised edit distance from each word's closest reference."""
    from rapidfuzz.distance import Levenshtein

    errors = [
        min(
            Levenshtein.normalized_distance(
                strip_stress_and_boundaries(reading.ipa.split()),
                strip_stress_and_boundaries(reference),
            )
            for reference in references
        )
        for reading, references in zip(
            transcribe(list(pronunciations)), pronunciations.values(), strict=True
        )
    ]
    return sum(errors) / len(errors)


def _get_cache_path(name: str, *depends_on: object) -> Path:
    return get_cache_path(name, compute_code_digest("transducer"), *depends_on)


def _get_english_cache_path() -> Path:
    size = (get_package_directory("cmudict") / "data" / "cmudict.dict").stat().st_size
    return _get_cache_path("english-spelling.npz", size, _ENGLISH_SETTINGS, cmu.ARPABET)


@cache
def _load_english_model(path: Path) -> LearnedG2P:
    def train() -> LearnedG2P:
        progress.log.info("Training a G2P model on CMUdict for out-of-vocabulary words (once)")
        return train_english_g2p()

    return _load_or_train(path, _ENGLISH_SETTINGS, train)


def _load_or_train(
    path: Path, settings: NetworkSettings, train: Callable[[], LearnedG2P]
) -> LearnedG2P:
    """Load the model cached at `path`, or call `train`. Cache errors are not fatal."""
    with suppress(DataError, KeyError):
        return load_g2p(load_archive(path), settings)
    # Training needs compiled kernels, even if the query is small enough to be interpreted.
    with use_interpreter(False):
        model = train()
    try:
        Archive(_ARCHIVE_KIND, model.to_header(), model.to_arrays()).save(path)
    except DataError as error:
        progress.log.warning("%s", error)
    return model
