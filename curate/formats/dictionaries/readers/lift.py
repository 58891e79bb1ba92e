"""LIFT, the XML that FieldWorks, WeSay and Lexique Pro exchange."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from curate.core.text_io import read_ascii_prefix, strip_compression_suffix
from curate.core.xml import stream_elements
from curate.formats.dictionaries.dictionary import Dictionary, Entry, EtymologyType, Etymon
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    normalize_part_of_speech,
    parse_pronunciation_variants,
)
from curate.formats.dictionaries.etymology import parse_etymology
from curate.formats.dictionaries.format import DictionaryFormat, ReadRequest
from curate.formats.dictionaries.glosses import ParsedSense, expand_interlinear_gloss, parse_sense
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code

_PHONETIC_SUBTAG = "fonipa"
# Audio recordings are stored as a writing system whose text is a file name.
_AUDIO_SUBTAG = "x-audio"
_PREFERRED_GLOSS_LANGUAGE = "en"
# FieldWorks writes type="proto" on every etymology, so that value carries no information.
_DESCENT_BY_TYPE: dict[str, EtymologyType] = {
    **dict.fromkeys(("inherited", "inheritance"), "inherited"),
    **dict.fromkeys(("calque", "derived", "derivation", "compound"), "derived"),
    "cognate": "unspecified",
}

# Pairs of a writing system's tag and a text.
TaggedTexts = list[tuple[str, str]]


def _is_lift(path: Path) -> bool:
    if strip_compression_suffix(path).suffix.lower() == ".lift":
        return True
    prefix = read_ascii_prefix(path)
    return prefix.startswith("<") and bool(re.search(r"<lift[\s>]", prefix))


def _read_lift(request: ReadRequest) -> Dictionary:
    path = request.path
    gloss_counts = _count_gloss_languages(path)
    gloss_language = max(gloss_counts, key=gloss_counts.__getitem__, default="")
    dictionary = Dictionary([], SourceMetadata(path.name), gloss_language=gloss_language)
    languages: Counter[str] = Counter()
    for line, element in _iter_undeleted_entries(path):
        citation_forms = _extract_texts(element.iterfind("citation/form"))
        all_forms = citation_forms + _extract_texts(element.iterfind("lexical-unit/form"))
        if not all_forms:
            dictionary.skipped.append((line, "no word"))
            continue
        # A language without an orthography has only phonetic forms.
        spellings = [
            (tag, text) for tag, text in all_forms if _PHONETIC_SUBTAG not in tag
        ] or all_forms
        tag, headword = spellings[0]
        languages[tag] += 1
        variants = _extract_texts(element.iterfind("variant/form"))
        forms = [
            text for form_tag, text in spellings + variants if form_tag == tag and text != headword
        ]
        transcriptions = [text for form_tag, text in all_forms if _PHONETIC_SUBTAG in form_tag][:1]
        transcriptions += [
            text for _, text in _extract_texts(element.iterfind("pronunciation/form"))
        ]
        ipa = (variant for text in transcriptions for variant in parse_pronunciation_variants(text))
        pronunciations = tuple(dict.fromkeys(ipa))
        project_languages = {*gloss_counts, normalise_code(tag), _PREFERRED_GLOSS_LANGUAGE}
        etyma = tuple(
            etymon
            for etymology in element.iterfind("etymology")
            for etymon in _parse_etyma(etymology, project_languages)
        )
        for part_of_speech, senses in _group_senses(element, dictionary.gloss_language).items():
            entry = Entry(
                headword,
                part_of_speech,
                forms=tuple(dict.fromkeys(forms)),
                pronunciations=pronunciations,
                etymology=etyma,
                line=line,
            )
            dictionary.entries += build_entries_from_senses(entry, senses)
    # qaa is the private-use code for languages without an ISO code.
    if languages and (code := normalise_code(languages.most_common(1)[0][0])) != "qaa":
        dictionary.language = code
    return dictionary


def _iter_undeleted_entries(path: Path) -> Iterator[tuple[int, Element]]:
    for line, element, _ in stream_elements(path, {"entry"}):
        if not element.get("dateDeleted"):
            yield line, element


def _extract_texts(forms: Iterable[Element]) -> TaggedTexts:
    texts = []
    for form in forms:
        tag, text = form.get("lang", ""), form.find("text")
        words = " ".join("".join(text.itertext()).split()) if text is not None else ""
        if words and _AUDIO_SUBTAG not in tag:
            texts.append((tag, words))
    return texts


def _extract_meanings(sense: Element) -> TaggedTexts:
    """Return the glosses, with interlinear dots replaced by spaces, and then the definitions."""
    glosses = _extract_texts(sense.iterfind("gloss"))
    spaced = [(tag, expand_interlinear_gloss(text)) for tag, text in glosses]
    meanings = spaced + _extract_texts(sense.iterfind("definition/form"))
    return [(normalise_code(tag), text) for tag, text in meanings]


def _list_senses(entry: Element) -> list[Element]:
    return [*entry.iterfind("sense"), *entry.iter("subsense")]


def _count_gloss_languages(path: Path) -> Counter[str]:
    """Return the number of senses in each gloss language, counting English glosses twice."""
    counts = Counter(
        language
        for _, entry in _iter_undeleted_entries(path)
        for sense in _list_senses(entry)
        for language in dict(_extract_meanings(sense))
    )
    counts[_PREFERRED_GLOSS_LANGUAGE] *= 2
    return +counts


def _group_senses(entry: Element, gloss_language: str) -> dict[str, list[ParsedSense]]:
    """Group senses by part of speech. A sense without one inherits the previous sense's."""
    senses: dict[str, list[ParsedSense]] = {}
    part_of_speech = ""
    for sense in _list_senses(entry):
        if (grammar := sense.find("grammatical-info")) is not None:
            part_of_speech = normalize_part_of_speech(grammar.get("value", ""))
        texts = [text for language, text in _extract_meanings(sense) if language == gloss_language]
        senses.setdefault(part_of_speech, []).extend(map(parse_sense, texts[:1]))
    return senses or {"": []}


def _get_field_text(element: Element, field_type: str) -> str:
    """Return the text of the field `field_type`, in English if it has that writing system."""
    texts = dict(_extract_texts(element.iterfind(f"field[@type='{field_type}']/form")))
    return texts.get(_PREFERRED_GLOSS_LANGUAGE) or next(iter(texts.values()), "")


def _parse_etyma(etymology: Element, project_languages: set[str]) -> list[Etymon]:
    """Parse an <etymology>. The first of three fields that names a language gives the donor.

    FieldWorks offers only the project's writing systems for the form, so a writing system in
    `project_languages` does not indicate the donor.
    """
    forms = _extract_texts(etymology.iterfind("form"))
    text = " ".join([_get_field_text(etymology, "preccomment"), *(word for _, word in forms[:1])])
    traits = etymology.iterfind("trait[@name='languages']")
    sources = (
        " or ".join(trait.get("value", "") for trait in traits),
        _get_field_text(etymology, "languagenotes"),
        etymology.get("source", ""),
        "",
        *(code for tag, _ in forms if (code := normalise_code(tag)) not in project_languages),
    )
    parses = [parse_etymology(text, source) for source in sources if source != "qaa"]
    etyma = list(next((parse for parse in parses if parse and parse[0].language), parses[0]))
    etymology_type = etymology.get("type", "").lower()
    if etymology_type == "borrowed" and not (etyma and etyma[0].language):
        return [Etymon("", etyma[0].word if etyma else "")]
    if etyma and (descent := _DESCENT_BY_TYPE.get(etymology_type)):
        etyma[0] = replace(etyma[0], descent=descent)
    return etyma


FORMAT = DictionaryFormat("LIFT", _is_lift, _read_lift, is_cached=True)
