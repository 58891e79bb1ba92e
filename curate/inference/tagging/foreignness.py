"""Evidence that a word type is an unadapted word of another language."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice, repeat

import numpy as np
from numpy.typing import NDArray

from curate.borrowing.origin.contacts import get_contacts, load_contacts
from curate.borrowing.saved.model import OriginModel
from curate.core.arrays import Floats
from curate.inference.tagging.spelling import SpellingModel, hash_ngrams
from curate.phonology.languages.language import detect_script
from curate.pronunciation.lexicon.word_sources import find_installed_packages

# Scores are base-10 log odds. Frequencies are on the Zipf scale: log10 of the count per billion.
_UNLISTED_ZIPF = 1.0
# The frequencies assumed in a recipient language that has no frequency list.
_FUNCTION_WORD_ZIPF, _DICTIONARY_ZIPF, _NON_DICTIONARY_ZIPF = 7.0, 5.0, 4.2
_SPELLING_WEIGHT = 1.0
_MAX_SPELLING_LOG_RATIO = 5.0
_MAX_FREQUENCY_LOG_RATIO = 2.5
_MIN_FREQUENCY_LOG_RATIO = 1.0
_ESTABLISHED_ZIPF = 3.5
_ESTABLISHED_WEIGHT = 1.5
_UNATTESTED_PENALTY = 1.0
_SHORT_WORD_LENGTH = 4
# A rare word that matches no donor is foreign if its letters are less probable than this, each.
_MIN_LETTER_LOG_PROBABILITY = -1.4
_MAX_RARE_ZIPF = 3.0
_MAX_UNIDENTIFIED_SCORE = 2.0
_OTHER_SCRIPT_SCORE = 10.0
_MIN_SCRIPT_SHARE = 0.05
_SPELLING_SAMPLE_SIZE = 15_000
_MIN_SPELLING_SAMPLE_SIZE = 500
_MAX_WORD_COUNT = 150_000
_MAX_CACHED_LANGUAGE_COUNT = 32


class _Vocabulary:
    """A language's Zipf frequencies, which may be empty, and the spelling model of `sample`."""

    def __init__(self, sample: Sequence[str], zipf_by_word: dict[str, float]) -> None:
        self.zipf_by_word = zipf_by_word
        self.spelling = SpellingModel(sample)
        self.has_reliable_spelling = len(sample) >= _MIN_SPELLING_SAMPLE_SIZE
        counts = Counter(map(detect_script, sample[:: max(1, len(sample) // 1000)]))
        minimum = _MIN_SCRIPT_SHARE * counts.total()
        self.scripts = {script for script, count in counts.items() if count >= minimum}

    def get_frequencies(self, words: Sequence[str]) -> Floats:
        frequencies = map(self.zipf_by_word.get, words, repeat(_UNLISTED_ZIPF))
        return np.fromiter(frequencies, float, len(words))


class ForeignnessScorer:
    """Scores words against `codes`: the model's donors that wordfreq covers, then "" for others."""

    def __init__(self, model: OriginModel) -> None:
        self._model = model
        contacts = get_contacts(load_contacts(), model.language.code)
        donors = dict.fromkeys([*model.donor_languages, *contacts.major])
        self.codes = [*filter(_has_frequencies, donors), ""]

    @cached_property
    def _recipient(self) -> _Vocabulary:
        model = self._model
        if _has_frequencies(model.language.code):
            return _load_vocabulary(model.language.code)
        rows = range(0, model.row_count, 1 + model.row_count // _SPELLING_SAMPLE_SIZE)
        return _Vocabulary([model.language.lower(model.get_row(row)["word"]) for row in rows], {})

    def compute_scores(
        self,
        words: Sequence[str],
        is_listed: NDArray[np.bool_],
        is_function_word: NDArray[np.bool_],
    ) -> Floats:
        """Return log odds against the recipient, with shape (words, codes).

        `words` are in lower case. `is_listed` marks those that the model resolves to a headword.
        """
        recipient, ngrams = self._recipient, hash_ngrams(words)
        folded_words = [word.casefold().rstrip("'-") for word in words]  # as in wordfreq
        scripts = _detect_scripts(words)
        is_other_script = ~np.isin(scripts, list(recipient.scripts))
        recipient_zipf = recipient.get_frequencies(folded_words)
        if not recipient.zipf_by_word:
            recipient_zipf = np.where(is_listed, _DICTIONARY_ZIPF, _NON_DICTIONARY_ZIPF)
            recipient_zipf[is_function_word] = _FUNCTION_WORD_ZIPF
        recipient_spelling = recipient.spelling.compute_log_probabilities(ngrams)
        # Short strings are words of several languages by chance.
        lengths = np.array(list(map(len, words)))
        reliability = np.minimum(lengths / _SHORT_WORD_LENGTH, 1) ** 2
        # A frequent word is the recipient's own, unless it is much more frequent in a donor.
        establishment = (recipient_zipf - _ESTABLISHED_ZIPF).clip(min=0)
        scores = np.full((len(words), len(self.codes)), -_OTHER_SCRIPT_SCORE)
        is_rare = ~is_listed & (recipient_zipf < _MAX_RARE_ZIPF) & (lengths > _SHORT_WORD_LENGTH)
        surprisal = _MIN_LETTER_LOG_PROBABILITY * (lengths + 1) - recipient_spelling
        is_atypical = is_rare & (surprisal > 0)
        scores[is_atypical, -1] = surprisal[is_atypical].clip(max=_MAX_UNIDENTIFIED_SCORE)
        scores[is_other_script, -1] = _OTHER_SCRIPT_SCORE / 2
        for column, code in enumerate(self.codes[:-1]):
            donor = _load_vocabulary(code)
            zipf = donor.get_frequencies(folded_words)
            spelling = donor.spelling.compute_log_probabilities(ngrams) - recipient_spelling
            spelling = spelling.clip(max=_MAX_SPELLING_LOG_RATIO) * recipient.has_reliable_spelling
            frequency_ratio = (zipf - recipient_zipf).clip(max=_MAX_FREQUENCY_LOG_RATIO)
            score = (
                frequency_ratio
                - _ESTABLISHED_WEIGHT * establishment * (frequency_ratio < _MIN_FREQUENCY_LOG_RATIO)
                + _SPELLING_WEIGHT * spelling
                - _UNATTESTED_PENALTY * (zipf == _UNLISTED_ZIPF)
            )
            score = np.where(score > 0, score * reliability, score)
            score[is_other_script] = _OTHER_SCRIPT_SCORE + zipf[is_other_script]
            is_donor_script = np.isin(scripts, list(donor.scripts))
            scores[is_donor_script, column] = score[is_donor_script]
        return scores


def _detect_scripts(words: Sequence[str]) -> NDArray[np.str_]:
    script_by_initial = {initial: detect_script(initial) for initial in {w[:1] for w in words}}
    return np.array([script_by_initial[word[:1]] or detect_script(word) for word in words], str)


def _has_frequencies(code: str) -> bool:
    return "wordfreq" in find_installed_packages(code)


@lru_cache(maxsize=_MAX_CACHED_LANGUAGE_COUNT)
def _load_vocabulary(code: str) -> _Vocabulary:
    """Return the vocabulary of wordfreq's `_MAX_WORD_COUNT` most frequent words."""
    import wordfreq
    from langcodes import closest_supported_match

    paths = wordfreq.available_languages()
    # Bucket i holds the words with a frequency of -i centibels.
    buckets = wordfreq.read_cBpack(paths[closest_supported_match(code, list(paths), 60)])
    items = chain.from_iterable(
        zip(words, repeat(9 - index / 100)) for index, words in enumerate(buckets)
    )
    zipf_by_word = dict(islice(items, _MAX_WORD_COUNT))
    return _Vocabulary(list(islice(zipf_by_word, _SPELLING_SAMPLE_SIZE)), zipf_by_word)
