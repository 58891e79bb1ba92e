"""The source of a language that only a user lexicon can pronounce."""

from curate.phonology.languages import Language
from curate.pronunciation.transcriber import Transcriber, build_failure


def build_transcriber(language: Language) -> Transcriber:
    """Build a transcriber that fails on every word, with a reason that asks for a lexicon."""
    error = (
        f"no source for {language.code}: give --lexicon {language.code}=FILE, "
        f"or a [table] in languages/{language.code}.toml"
    )
    return lambda words: [build_failure(error)] * len(words)
