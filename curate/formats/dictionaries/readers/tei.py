"""TEI dictionaries, as FreeDict publishes them: P5, the older P4, and TEI Lex-0."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from curate.core.text_io import read_ascii_prefix, strip_compression_suffix
from curate.core.xml import stream_elements
from curate.formats.dictionaries.dictionary import Dictionary, Entry, Etymon
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    normalize_part_of_speech,
    parse_pronunciation_variants,
)
from curate.formats.dictionaries.etymology import parse_etymology
from curate.formats.dictionaries.format import DictionaryFormat, ReadRequest, detect_licence
from curate.formats.dictionaries.glosses import ParsedSense, clean_gloss, parse_sense
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code
from curate.phonology.languages.names import find_language_code

_ROOT_ELEMENT = re.compile(r"<(?:\w+:)?TEI(?:\.2)?[\s>]|<!DOCTYPE TEI")
_FILE_NAME_CODES = re.compile(r"(?:^|[-_.])([a-z]{2,3})-([a-z]{2,3})(?: ?\(\d+\))?$")
_TITLE_NAMES = re.compile(r"([\w ]+?) ?[-–] ?(\w+)")
_XML_LANGUAGE = "xml:lang"
_TRANSLATION_TYPES = ("trans", "translation", "translationEquivalent")
_INFLECTED_FORM_TYPES = ("infl", "inflected", "inflection", "plural", "paradigm")
# Elements inside a word or a definition that are not part of its text.
_ANNOTATION_TAGS = ("note", "usg", "gramGrp", "gen", "pos", "lbl", "xr", "bibl", "gloss", "cit")


def _is_tei(path: Path) -> bool:
    prefix = read_ascii_prefix(path)
    return prefix.startswith("<") and bool(_ROOT_ELEMENT.search(prefix))


def _read_source(path: Path) -> SourceMetadata:
    for _, element, _ in stream_elements(path, {"teiHeader", "entry"}):
        if element.tag == "entry":
            break
        title = _extract_text(element.find(".//titleStmt/title"))
        terms = [
            " ".join([*part.itertext(), *(child.get("target", "") for child in part.iter())])
            for part in element.iter("availability")
        ]
        return SourceMetadata(
            title or path.name,
            detect_licence(" ".join(terms)),
            "; ".join(map(_extract_text, element.iterfind(".//titleStmt/author")))
            or _extract_text(element.find(".//publicationStmt/publisher")),
            _extract_text(element.find(".//publicationStmt/pubPlace/ref")),
        )
    return SourceMetadata(path.name)


def _read_tei(request: ReadRequest) -> Dictionary:
    path = request.path
    dictionary = Dictionary([], _read_source(path))
    headword_tags, gloss_tags = Counter[str](), Counter[str]()
    # <re> is a subentry. The parser detaches it from its parent.
    for line, element, _ in stream_elements(path, {"entry", "re"}):
        if entries := _build_entries(element, line):
            dictionary.entries += entries
        else:
            dictionary.skipped.append((line, "no <orth> element with text"))
        headword_tags.update(_list_language_tags([element, *element.iterfind("form")]))
        gloss_tags.update(_list_language_tags(list(_iter_translations(element))))
    languages = (
        normalise_code(tags.most_common(1)[0][0]) if tags else code
        for tags, code in zip(
            (headword_tags, gloss_tags), _parse_languages(path, dictionary.source), strict=True
        )
    )
    dictionary.language, dictionary.gloss_language = languages
    return dictionary


def _list_language_tags(elements: list[Element]) -> list[str]:
    return [tag for element in elements if (tag := element.get(_XML_LANGUAGE))]


def _parse_languages(path: Path, source: SourceMetadata) -> list[str]:
    """Return the headword and gloss languages from the file name, else from the title."""
    matches = (
        _FILE_NAME_CODES.search(strip_compression_suffix(path).stem),
        _TITLE_NAMES.match(source.name),
    )
    codes = (list(map(find_language_code, match.groups())) for match in matches if match)
    return next(filter(all, codes), ["", ""])


def _extract_text(element: Element | None) -> str:
    if element is None:
        return ""
    fragments = [element.text or ""]
    for child in element:
        fragments += [" " if child.tag in _ANNOTATION_TAGS else _extract_text(child)]
        fragments += [child.tail or ""]
    return " ".join("".join(fragments).split())


def _iter_forms(parent: Element, *, is_inflected: bool = False) -> Iterator[tuple[Element, bool]]:
    """Yield each nested <form>, and whether it is an inflected form."""
    for form in parent.iterfind("form"):
        is_form_inflected = is_inflected or form.get("type") in _INFLECTED_FORM_TYPES
        yield form, is_form_inflected
        yield from _iter_forms(form, is_inflected=is_form_inflected)


def _build_entries(element: Element, line: int) -> list[Entry]:
    headwords: dict[str, tuple[str, ...]] = {}
    inflections = list(map(_extract_text, element.iterfind("xr[@type='plural-form']/ref")))
    for form, is_inflected in _iter_forms(element):
        spellings = list(filter(None, map(_extract_text, form.iterfind("orth"))))
        if is_inflected:
            inflections += spellings
            continue
        ipa = tuple(
            variant
            for pronunciation in form.iterfind("pron")
            for variant in parse_pronunciation_variants(_extract_text(pronunciation))
        )
        for index, spelling in enumerate(spellings):
            # Pronunciations pair up with spellings if their counts match, else belong to the first.
            is_paired = len(ipa) == len(spellings)
            own_ipa = ipa[index : index + 1] if is_paired else () if index else ipa
            headwords.setdefault(spelling, own_ipa)
    senses: dict[str, list[ParsedSense]] = {}
    for part_of_speech, sense in _iter_senses(element, ""):
        senses.setdefault(part_of_speech, []).append(sense)
    # An etymology describes the first spelling.
    etymology = tuple(etymon for etym in element.iter("etym") for etymon in _parse_etyma(etym))
    entries = []
    for index, (headword, pronunciations) in enumerate(headwords.items()):
        for part_of_speech, group in (senses or {_get_part_of_speech(element): []}).items():
            entry = Entry(
                headword,
                part_of_speech,
                forms=tuple(dict.fromkeys(form for form in inflections if form != headword)),
                pronunciations=pronunciations,
                etymology=() if index else etymology,
                line=line,
            )
            entries += build_entries_from_senses(entry, group)
    return entries


def _get_part_of_speech(element: Element) -> str:
    paths = ("gramGrp/pos", "gramGrp/gram[@type='pos']", "form/gramGrp/pos", "pos")
    names = (_extract_text(element.find(path)) for path in paths)
    return normalize_part_of_speech(next(filter(None, names), ""))


def _iter_translations(element: Element) -> Iterator[Element]:
    """Yield the translations of `element` and its senses, but not those of examples."""
    for child in element:
        if child.tag in ("sense", "hom"):
            yield from _iter_translations(child)
        elif child.tag == "trans" or (
            child.tag == "cit" and child.get("type") in _TRANSLATION_TYPES
        ):
            yield child


def _iter_senses(
    element: Element, part_of_speech: str, *, is_translated: bool = False
) -> Iterator[tuple[str, ParsedSense]]:
    """Yield (part of speech, sense). Beside translations, <def> is in the headword's language."""
    part_of_speech = _get_part_of_speech(element) or part_of_speech
    translations = list(_iter_translations(element))
    is_translated = is_translated or bool(translations)
    texts = [
        text
        for child in element
        if child in translations
        for path in ("quote", "tr", "form/orth")
        for text in child.iterfind(path)
    ]
    if not is_translated:
        texts += element.findall("def")
    gloss = ", ".join(filter(None, map(_extract_text, texts)))
    notes = (parse_sense(" ".join(note.itertext())) for note in element.iterfind("note"))
    if reference := next((note for note in notes if note.relation == "inflection"), None):
        yield part_of_speech, reference._replace(gloss=clean_gloss(gloss) or reference.gloss)
    elif gloss:
        yield part_of_speech, parse_sense(gloss)
    for child in element:
        if child.tag in ("sense", "hom"):
            yield from _iter_senses(child, part_of_speech, is_translated=is_translated)


def _parse_etyma(etym: Element) -> list[Etymon]:
    """Return the etyma that are marked up, the first as the immediate one, else parse the text."""
    etyma: list[Etymon] = []
    language = ""
    preceding_text = etym.text or ""
    for child in etym:
        if child.tag == "lang":
            language = _extract_text(child)
        elif child.tag in ("mentioned", "foreign") or child.get("type") == "etymon":
            language = _extract_text(child.find("lang")) or language
            tags = _list_language_tags(list(child.iter()))
            word = _extract_text(next(child.iter("orth"), child))
            source = language or next(iter(tags), "")
            # The preceding text may mark a comparison, as "cf." does.
            if parse_etymology(f"{preceding_text} {word}"):
                parsed = parse_etymology(word, source)
                etyma += [replace(e, descent="derived") for e in parsed] if etyma else parsed
            language = ""
        preceding_text += child.tail or ""
    etyma = etyma or list(parse_etymology(" ".join(etym.itertext())))
    if etym.get("type") in ("inheritance", "inherited"):
        return [replace(etymon, descent="inherited") for etymon in etyma]
    return etyma


FORMAT = DictionaryFormat("TEI", _is_tei, _read_tei, _read_source, is_cached=True)
