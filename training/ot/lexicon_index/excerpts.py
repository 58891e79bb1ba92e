"""Pronounce words from a subset of a large indexed lexicon."""

from collections.abc import Sequence

from curate.phonology.languages import Language
from curate.pronunciation.pronouncer import Pronouncer, build_pronouncer
from curate.training.ot.lexicon_index.index import LexiconIndex


def build_pronouncer_for_words(
    words: Sequence[str], language: Language, index: LexiconIndex | None
) -> Pronouncer:
    """Build a pronouncer from only the entries of `index` for `words`, with a default fallback."""
    if index is None:
        return build_pronouncer(language)
    default_pronouncer = build_pronouncer(language)
    parts = [
        part
        for word in dict.fromkeys(words)
        for part in (word, *default_pronouncer.split_words(word))
    ]
    return Pronouncer(language, index.extract_lexicon(parts), default_pronouncer)
