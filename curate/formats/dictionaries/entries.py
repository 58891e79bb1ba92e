"""Helpers for dictionary readers: building entries, partitioning forms, resolving references."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

from msgspec.structs import replace

from curate.formats.dictionaries.dictionary import Entry
from curate.formats.dictionaries.glosses import ParsedSense, Relation

_PARTS_OF_SPEECH = {
    **dict.fromkeys(("n", "nn", "substantive"), "noun"),
    **dict.fromkeys(("v", "vt", "vi", "vb", "transitive verb", "intransitive verb"), "verb"),
    **dict.fromkeys(("a", "adjective"), "adj"),
    **dict.fromkeys(("pn", "propn", "nprop", "prop", "proper noun", "proper name"), "name"),
    **dict.fromkeys(("interj", "interjection"), "intj"),
    "adverb": "adv",
    "pronoun": "pron",
    "preposition": "prep",
    "conjunction": "conj",
    "numeral": "num",
}
# Japanese mixes these scripts within a word.
_SCRIPT_ALIASES = dict.fromkeys(("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"), "CJK")
_DELIMITED_IPA = re.compile(r"[/\\]([^/\\]+)[/\\]|\[([^\[\]]+)\]")
_VARIANT_SEPARATOR = re.compile(r"\s*[,;]\s+|\s+~\s+|(?<=\S)[,;](?=\S)")
_OPTIONAL_SEGMENT = re.compile(r"[(⁽]([^()⁽⁾]*)[)⁾]")
# Above this count, only two variants are generated: with all optional segments, and with none.
_MAX_OPTIONAL_SEGMENTS = 3
# Combining accents, and the vowel marks of Hebrew and Arabic.
_DIACRITICS = re.compile("[\u0300\u0301\u0591-\u05c7\u064b-\u0652\u0670]")


def normalize_part_of_speech(name: str) -> str:
    name = name.strip(" .").lower()
    return _PARTS_OF_SPEECH.get(name, name)


def build_entries_from_senses(entry: Entry, senses: Iterable[ParsedSense]) -> list[Entry]:
    """Return a copy of `entry` for each distinct (`form_of`, `relation`) among `senses`."""
    groups: dict[tuple[str, Relation], list[ParsedSense]] = {}
    for sense in senses:
        if sense.gloss or sense.form_of:
            groups.setdefault((sense.form_of, sense.relation), []).append(sense)
    entries = [
        replace(
            entry,
            glosses=tuple({sense.gloss: None for sense in group if sense.gloss}),
            labels=_get_shared_labels(group),
            form_of=form_of,
            relation=relation,
        )
        for (form_of, relation), group in groups.items()
    ]
    return entries or [entry]


def _get_shared_labels(senses: list[ParsedSense]) -> tuple[str, ...]:
    first, *remaining = senses
    if not (first.labels and remaining):
        return first.labels
    return tuple(
        label for label in first.labels if all(label in sense.labels for sense in remaining)
    )


def detect_script(word: str) -> str:
    """Return the script of the first letter, as in Unicode character names: LATIN, ARABIC, …."""
    for character in word:
        if script := _get_letter_script(character):
            return script
    return ""


@cache
def _get_letter_script(character: str) -> str:
    if not character.isalpha() or unicodedata.category(character) == "Lm":
        return ""
    script = unicodedata.name(character, "").partition(" ")[0]
    return _SCRIPT_ALIASES.get(script, script)


def partition_forms(headword: str, forms: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the `forms` in the script of `headword`, and the romanisations.

    Forms with more words than the headword, as with an article or an auxiliary, are left out.
    """
    script, space_count = detect_script(headword), headword.count(" ")
    native_forms, romanised = [], []
    for form in dict.fromkeys(forms):
        form_script = _get_letter_script(form[:1]) or detect_script(form)
        if form_script == script:
            if form != headword and (" " not in form or form.count(" ") <= space_count):
                native_forms.append(form)
        elif form_script == "LATIN":
            romanised.append(form)
    return tuple(native_forms), tuple(romanised)


def parse_pronunciation_variants(text: str) -> tuple[str, ...]:
    """Return the variants in `text`. `/a/, /b/` has two, and so has `pat(ə)`, longest first."""
    if text.startswith(("/", "[", "\\")):  # French Wiktionary uses backslashes
        transcriptions = [
            slashed or bracketed for slashed, bracketed in _DELIMITED_IPA.findall(text)
        ]
        text = ", ".join(transcriptions) or text
    variants = (
        form for part in _VARIANT_SEPARATOR.split(text) for form in _expand_optional_segments(part)
    )
    return tuple(dict.fromkeys(filter(None, variants)))


def _expand_optional_segments(ipa: str) -> list[str]:
    parts = _OPTIONAL_SEGMENT.split(ipa)
    if len(parts) == 1:
        return [ipa.strip()]
    choices: Iterable[Sequence[str]]
    if len(parts) // 2 > _MAX_OPTIONAL_SEGMENTS:
        choices = [parts, parts[::2]]
    else:
        options = [(part, "") if index % 2 else (part,) for index, part in enumerate(parts)]
        choices = product(*options)
    return [" ".join("".join(choice).split()) for choice in choices]


def resolve_cross_references(entries: list[Entry]) -> None:
    """In place, copy each target's glosses to its "form of" entries, and add its inflections.

    An inflection whose target is missing is the only entry for that word, so its `relation`
    becomes "variant".
    """
    targets: dict[str, list[Entry]] = {}
    references = [entry for entry in entries if entry.form_of]
    for entry in entries if references else ():
        if entry.glosses:
            targets.setdefault(entry.headword, []).append(entry)
    for entry in references:
        # References may have stress marks, vowel marks or a stem hyphen, which headwords lack.
        spellings = (entry.form_of, _DIACRITICS.sub("", entry.form_of), entry.form_of.strip("-"))
        matches = next((targets[word] for word in spellings if word in targets), [])
        matches = [target for target in matches if target is not entry]
        if not matches:
            if entry.relation == "inflection":
                entry.relation = "variant"
            continue
        same_part_of_speech = [
            target for target in matches if target.part_of_speech == entry.part_of_speech
        ]
        target = (same_part_of_speech or matches)[0]
        entry.form_of = target.headword
        entry.glosses = entry.glosses or target.glosses
        if entry.relation == "inflection" and entry.headword not in (
            target.headword,
            *target.forms,
        ):
            target.forms += (entry.headword,)
