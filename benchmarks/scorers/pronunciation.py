"""Phone error rate on broad transcriptions."""

import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

# These are replaced before decomposition, which would turn ç into c.
_PRECOMPOSED_TABLE = str.maketrans({"ç": "x", "ʤ": "dʒ", "ʧ": "tʃ"})
# Each group is scored as its first symbol.
_VOWEL_GROUPS = "aæɐɑɒʌ eɛ iɪ oɔ uʊ yʏ øœ əɤ ɯɨ"
_CONSONANT_GROUPS = "bɓβ dɖɗ gɟɡ hɦ kc lɫɭ nɳ rɹɻɽɾʀʁ tʈ vʋ xχ ʃɕʂ ʒʐʑ"
_BROAD_SYMBOLS = {
    symbol: group[0] for group in f"{_VOWEL_GROUPS} {_CONSONANT_GROUPS}".split() for symbol in group
}


def to_broad_transcription(ipa: str) -> str:
    """Remove diacritics, tone, length, gemination and glottal stops, and merge similar phones."""
    symbols = (
        _BROAD_SYMBOLS.get(symbol, symbol)
        for symbol in unicodedata.normalize("NFD", ipa.translate(_PRECOMPOSED_TABLE))
        if unicodedata.category(symbol) in {"Ll", "Lo"} and symbol != "ʔ"
    )
    return "".join(symbol for symbol, _ in groupby(symbols))


def compute_phone_error(gold: Mapping[str, Sequence[str]], predictions: Mapping[str, str]) -> float:
    """Return the edit distance to each word's nearest reference, over those references' length.

    A word that `predictions` lacks is scored as an empty transcription.
    """
    error_count = phone_count = 0
    for word, references in gold.items():
        prediction = to_broad_transcription(predictions.get(word, ""))
        distance, length = min(
            (Levenshtein.distance(prediction, reference), len(reference))
            for reference in map(to_broad_transcription, references)
        )
        error_count += distance
        phone_count += length
    return 100 * error_count / phone_count
