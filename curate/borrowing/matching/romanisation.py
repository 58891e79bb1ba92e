"""Pronunciations from a dictionary's romanisations, where a script omits vowels or lacks rules."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby, repeat

from rapidfuzz.distance import Indel

from curate.borrowing.matching.vocabulary import to_keys
from curate.formats.dictionaries import Entry
from curate.phonology.features import LETTERS, is_vowel
from curate.phonology.languages import Language
from curate.phonology.segments import normalise_segments
from curate.pronunciation.pronouncer import Pronouncer

# The value of `donor_ipa_source` for these pronunciations.
SOURCE = "romanisation"
# Latin letters whose IPA value is not the one that romanisations intend.
_LETTER_VALUES = str.maketrans({"g": "ɡ", "y": "j", "c": "k"})


def pronounce_romanisations(
    spellings: Sequence[str], entries: Sequence[list[Entry]], pronouncer: Pronouncer
) -> list[tuple[str, ...]]:
    """Return each word's pronunciations by its romanisations, if its script omits vowels.

    Some dictionaries include romanised plurals, so only those with the word's consonants are kept.
    """
    language = pronouncer.language
    if not (language.unwritten_vowels and language.transliteration):
        return [()] * len(spellings)
    groups = [
        list(dict.fromkeys(text for entry in group for text in entry.romanisations))
        for group in entries
    ]
    texts = [text for group in groups for text in group]
    ipa_by_text = {text: result.ipa for text, result in zip(texts, pronouncer(texts), strict=True)}
    variants = [list(dict.fromkeys(filter(None, map(ipa_by_text.get, group)))) for group in groups]
    ambiguous_rows = [row for row, group in enumerate(variants) if len(group) > 1]
    written = _transcribe_letters([spellings[row] for row in ambiguous_rows], pronouncer)
    for row, written_ipa in zip(ambiguous_rows, written, strict=True):
        consonants = _extract_consonants(written_ipa, language)
        distances = {
            ipa: Indel.distance(consonants, _extract_consonants(ipa, language))
            for ipa in variants[row]
        }
        min_distance = min(distances.values())
        variants[row] = [ipa for ipa in distances if distances[ipa] == min_distance]
    return list(map(tuple, variants))


def approximate_ipa(text: str) -> str:
    """Read the Latin letters of `text` as spaced IPA, ignoring diacritics and other characters."""
    letters = unicodedata.normalize("NFD", text.lower()).translate(_LETTER_VALUES)
    return " ".join(letter for letter in letters if letter in LETTERS)


def select_vocalised_spellings(
    spellings: Sequence[str],
    pronunciations: Sequence[str],
    entries: Sequence[list[Entry]],
    is_chosen_by_meaning: Sequence[bool],
    pronouncer: Pronouncer,
) -> list[str]:
    """Return each word's listed spelling with vowel marks that has its pronunciation, if any.

    A final vowel is written only where `is_chosen_by_meaning`. Otherwise it may have matched an
    epenthetic vowel of the loan.
    """
    forms_by_spelling = {
        spelling: _list_vocalised_forms(spelling, group, pronouncer.language)
        for spelling, group in dict(zip(spellings, entries, strict=True)).items()
    }
    forms = [form for group in forms_by_spelling.values() for form in group]
    segments_by_form = {
        form: _strip_glottal_onset(result.ipa.split())
        for form, result in zip(forms, pronouncer(forms), strict=True)
    }
    selected = []
    for spelling, ipa, by_meaning in zip(
        spellings, pronunciations, is_chosen_by_meaning, strict=True
    ):
        segments, options = _strip_glottal_onset(ipa.split()), forms_by_spelling[spelling]
        matches = [form for form in options if segments_by_form[form] == segments]
        # A verb's citation form has a final vowel that is not pronounced in pause.
        if not matches:
            matches = [form for form in options if segments_by_form[form] == segments[:-1]]
            if by_meaning:
                matches = _filter_by_final_vowel(matches, segments, pronouncer) or matches
        selected.append(min(matches, key=lambda form: (len(form), form), default=spelling))
    return selected


def _filter_by_final_vowel(
    forms: list[str], segments: list[str], pronouncer: Pronouncer
) -> list[str]:
    """Keep the forms that write the last vowel of `segments`. It is read before another letter."""
    extended = [form + pronouncer.language.to_key(form)[-1] for form in forms]
    return [
        form
        for form, result in zip(forms, pronouncer(extended), strict=True)
        if _strip_glottal_onset(result.ipa.split())[: len(segments)] == segments
    ]


def _list_vocalised_forms(spelling: str, entries: list[Entry], language: Language) -> list[str]:
    """Return the forms that spell the headword with a mark on at least every second letter."""
    key = language.to_key(spelling)
    all_forms = dict.fromkeys(form for entry in entries for form in (entry.marked, *entry.forms))
    forms = [form for form in all_forms if 2 * len(form) >= 3 * len(key)]
    keys = to_keys(forms, language)
    return [form for form, form_key in zip(forms, keys, strict=True) if form_key == key]


def _strip_glottal_onset(segments: list[str]) -> list[str]:
    """Romanisations differ on whether a word can start with a glottal stop."""
    return segments[1:] if segments[:1] == ["ʔ"] else segments


def _transcribe_letters(spellings: list[str], pronouncer: Pronouncer) -> list[str]:
    """Use the language's letter table if it has one, which avoids predicting vowels."""
    table = pronouncer.language.table
    if not table:
        return [result.ipa for result in pronouncer(spellings)]
    return [" ".join(table.get(letter, "") for letter in spelling) for spelling in spellings]


def _extract_consonants(ipa: str, language: Language) -> list[str]:
    consonants = map(_get_strong_consonant, ipa.split(), repeat(language.weak))
    return [consonant for consonant, _ in groupby(filter(None, consonants))]


@cache
def _get_strong_consonant(segment: str, weak: str) -> str:
    """Return the normalised `segment`, or "" if it is a vowel, a boundary or listed in `weak`."""
    qualities = normalise_segments([segment])
    return next((s for s in qualities if not is_vowel(s) and s not in weak.split()), "")
