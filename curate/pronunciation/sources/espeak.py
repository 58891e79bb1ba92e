"""eSpeak NG, through the shared library that espeakng-loader ships."""

import atexit
import ctypes
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Sequence
from functools import cache

import espeakng_loader
import regex

from curate.errors import DataError, UnreadableWordError
from curate.phonology.features import TIE, compute_distance
from curate.phonology.languages import Language
from curate.phonology.languages.rewrites import compile_rewriter
from curate.phonology.languages.scripts import is_written_in
from curate.phonology.segments import STRESS, segment, strip_stress_and_boundaries
from curate.pronunciation.sources.cmu import load_arpabet_index
from curate.pronunciation.sources.english_loans import restore_spelled_sounds
from curate.pronunciation.sources.rules import ERROR_PREFIX, wrap_converter
from curate.pronunciation.transcriber import Transcriber

# From speak_lib.h.
_NO_AUDIO, _DO_NOT_EXIT, _UTF8, _IPA = 2, 0x8000, 1, 2
_SEPARATOR = "_"
_PHONEME_MODE = _IPA | ord(_SEPARATOR) << 8
# eSpeak stores its data path in a 160-byte buffer.
_MAX_PATH_BYTES = 150

# The selected voice is process-wide state.
_LOCK = threading.Lock()
_LANGUAGE_SWITCH = re.compile(r"\([a-z-]+\)")
_AFFRICATE = re.compile(r"(?:[td](?=[szʃʒɕʑʂʐ])|ʈ(?=ʂ)|ɖ(?=ʐ)|p(?=f))")
_PHONEME = re.compile(f"[^{_SEPARATOR} ]+")
_ENGLISH_VOICE = "en"
# Residue of eSpeak's internal phoneme names, where a voice defines no IPA for them.
_NOT_IPA = re.compile(r"""[_ \d"^#.\-`]""")
# A voice spells out a word that has an unknown letter, giving that letter's name or code point.
# These limits exceed the ratios of the 20,000 most frequent words of nine voices.
_MAX_PHONEMES_PER_LETTER, _MAX_PHONEMES_PER_LETTER_MULTIWORD = 4, 2


def build_transcriber(language: Language) -> Transcriber:
    voice = language.variety or language.code
    english_pattern = regex.compile(language.english_pattern or "(?!)")

    def is_english_loan(word: str, phonemes: str) -> bool:
        """Whether the voice switched to English, or `word` matches the pattern and CMUdict."""
        if phonemes.lstrip(_SEPARATOR).startswith(f"({_ENGLISH_VOICE})"):
            return True
        return bool(english_pattern.search(word)) and word in load_arpabet_index()

    def convert(words: Sequence[str]) -> list[str]:
        with _LOCK:
            _select_voice(voice)
            phonemes = {word: _convert_word(word) for word in words}
            ascii_words = filter(str.isascii, words if language.english_loans else ())
            loans = [word for word in ascii_words if is_english_loan(word, phonemes[word])]
            loan_ipa = _transcribe_english_loans(loans, language) if loans else {}
        return [loan_ipa.get(word) or _to_ipa(word, phonemes[word], language) for word in words]

    return wrap_converter(language, convert, "espeak", removed_marks=STRESS)


def _append_tie(stop: re.Match[str]) -> str:
    return stop[0] + TIE


def _select_voice(voice: str) -> None:
    if _load_library().espeak_SetVoiceByName(voice.encode()):
        raise DataError(f"eSpeak NG cannot load its voice '{voice}'")


def _convert_word(word: str) -> str:
    if len(word) > 1:
        return _convert_to_phonemes(word)
    # A word of one letter, such as Portuguese é, is read by the letter's name if it comes last.
    return _convert_to_phonemes(f"{word} {word}").partition(" ")[0]


def _transcribe_english_loans(words: Sequence[str], language: Language) -> dict[str, str]:
    """Return IPA by word, adapted by the `english_loans` rules. Changes the selected voice."""
    _select_voice(_ENGLISH_VOICE)
    english_ipa = [
        restore_spelled_sounds(
            word, _PHONEME.findall(_AFFRICATE.sub(_append_tie, _convert_word(word)))
        )
        for word in words
    ]
    return dict(zip(words, compile_rewriter(language.english_loans)(english_ipa), strict=True))


def _to_ipa(word: str, phonemes: str, language: Language) -> str:
    max_ratio = _MAX_PHONEMES_PER_LETTER_MULTIWORD if " " in phonemes else _MAX_PHONEMES_PER_LETTER
    if phonemes.count(_SEPARATOR) > max_ratio * (len(word) + 1):
        return f"{ERROR_PREFIX}a letter is unknown to eSpeak NG: {word}"
    ipa = _NOT_IPA.sub("", _AFFRICATE.sub(_append_tie, _LANGUAGE_SWITCH.sub("", phonemes)))
    if "(" not in phonemes:
        return ipa
    # A voice switches language both for unassimilated loans and for unknown letters.
    if not (language.inventory and is_written_in(word, "Latn")):
        return f"{ERROR_PREFIX}another language to eSpeak NG: {word}"
    try:
        return "".join(
            _find_nearest_segment(symbol, language.inventory)
            for symbol in strip_stress_and_boundaries(segment(ipa))
        )
    except UnreadableWordError as error:
        return f"{ERROR_PREFIX}{error}"


@cache
def _find_nearest_segment(foreign: str, inventory: str) -> str:
    return min(inventory.split(), key=lambda native: compute_distance(foreign, native))


def _convert_to_phonemes(word: str) -> str:
    """Each library call converts one clause and advances the pointer, which is null at the end."""
    text = word.encode()
    position = ctypes.c_char_p(text)
    clauses = []
    while position.value is not None:
        clause = _load_library().espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _PHONEME_MODE)
        clauses.append(clause.decode(errors="replace"))
    return " ".join(clauses)


@cache
def _load_library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    directory = _prepare_data_directory()
    if library.espeak_Initialize(_NO_AUDIO, 0, os.fsencode(directory), _DO_NOT_EXIT) <= 0:
        raise DataError(f"eSpeak NG cannot read {directory}; reinstall espeakng-loader")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


def _prepare_data_directory() -> str:
    """Return the data directory, or a temporary copy if its path exceeds `_MAX_PATH_BYTES`."""
    directory: str = espeakng_loader.get_data_path()
    if len(os.fsencode(directory)) <= _MAX_PATH_BYTES:
        return directory
    temporary_directory = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, temporary_directory, ignore_errors=True)
    return shutil.copytree(directory, f"{temporary_directory}/espeak-ng-data")
