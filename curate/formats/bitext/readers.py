"""Streaming readers for parallel text: line-parallel files, TMX, XLIFF and gettext PO."""

import gettext
import html
import re
from collections.abc import Iterator
from itertools import count, zip_longest
from xml.etree.ElementTree import Element

from curate.core.text_io import InputFile, open_bytes, read_text, stream_sentences
from curate.core.xml import stream_elements
from curate.errors import DataError
from curate.formats.tables.reader import to_single_line

Segments = Iterator[tuple[int, str, str]]
# For each message, its line number and its text by lower-case language tag.
TranslationUnits = Iterator[tuple[int, dict[str, str]]]

_XML_LANGUAGE = "xml:lang"
# Inline elements whose content is the original file's markup, not text.
# Paired elements, such as bold, may occur inside a word, so they do not become a space.
_INLINE_CODE_REPLACEMENTS = dict.fromkeys(("bpt", "ept", "it"), "") | dict.fromkeys(
    ("ph", "ut", "x", "cp"), " "
)
# In these states an XLIFF target is a copy of its source, or an automatic suggestion.
_UNTRANSLATED_STATES = ("new", "needs-translation")
# Tags and placeholders are identical in all languages, and would be mistaken for loans.
_PLACEHOLDER = re.compile(
    r"</?\w[^<>]*>|\{+[^{}]*\}+|%\w+%|%(?:\(\w+\)|\d+\$)?[-+#\d.]*[hlz]{0,2}[sdiuxXfgcSr@]"
)
_ENTITY = re.compile(r"&#?\w+;")
# In a menu label, _ or & marks the keyboard accelerator.
_ACCELERATOR_MARK = re.compile(r"[_&](?=\w)(?!#?\w+;)")


def iter_parallel_lines(left: InputFile, right: InputFile, encoding: str) -> Segments:
    pairs = zip_longest(stream_sentences(left, encoding), stream_sentences(right, encoding))
    for line, (left_text, right_text) in zip(count(1), pairs):
        if left_text is None or right_text is None:
            remaining = [(left_text, right_text), *pairs]
            # An editor may leave blank lines at the end of one file.
            if any((first or second or "").strip() for first, second in remaining):
                line_counts = [
                    line - 1 + sum(pair[side] is not None for pair in remaining) for side in (0, 1)
                ]
                raise DataError(
                    f"{left} has {line_counts[0]:,} lines but {right} has {line_counts[1]:,}; "
                    "parallel files must have equal line counts"
                )
            return
        yield line, left_text, right_text


def iter_tmx_units(file: InputFile) -> TranslationUnits:
    for line, unit, _ in stream_elements(file, {"tu"}):
        texts: dict[str, str] = {}
        for variant in unit.iter("tuv"):
            tag = (variant.get(_XML_LANGUAGE) or variant.get("lang", "")).lower()
            texts[tag] = texts.get(tag) or _extract_text(variant.find("seg"))
        yield line, texts


def iter_xliff_units(file: InputFile) -> TranslationUnits:
    """Yield the units of XLIFF 1.2 (languages on `file`) or XLIFF 2 (languages on the root)."""
    for line, unit, ancestors in stream_elements(file, {"trans-unit", "segment"}):
        inherited_attributes = {
            key: value for element in ancestors for key, value in element.items()
        }
        source, target = unit.find("source"), unit.find("target")
        source_code = inherited_attributes.get("source-language") or inherited_attributes.get(
            "srcLang"
        )
        target_code = inherited_attributes.get("target-language") or inherited_attributes.get(
            "trgLang"
        )
        if target is not None:
            target_code = target_code or target.get(_XML_LANGUAGE)
        if not source_code or (target is not None and not target_code):
            raise DataError(f"{file}:{line}: missing source or target language attribute")
        state = unit.get("state") or (None if target is None else target.get("state"))
        is_copy = state == "initial" and _extract_text(source) == _extract_text(target)
        if (
            is_copy
            or state in _UNTRANSLATED_STATES
            or unit.get("translate", inherited_attributes.get("translate")) == "no"
        ):
            target = None
        texts = {source_code.lower(): _extract_text(source)}
        yield line, texts | ({target_code.lower(): _extract_text(target)} if target_code else {})


def iter_po_units(file: InputFile) -> TranslationUnits:
    """Yield the units of a gettext catalogue. `X-Source-Language` defaults to English."""
    import polib

    with open_bytes(file) as stream:
        charset_match = re.search(rb"charset=(?!CHARSET)([\w-]+)", stream.read(10_000))
    text = read_text(file, charset_match[1].decode() if charset_match else "utf-8")
    try:
        # polib would also split lines at Unicode separators such as U+2028.
        catalogue = polib.pofile(
            "\n".join(map(to_single_line, [*text.split("\n"), ""])), encoding="utf-8"
        )
    except (OSError, ValueError) as error:
        raise DataError(f"{file}: invalid gettext catalogue: {error}") from error
    name_match = re.search(r"(?:^|\.)([a-z]{2,3})(?:[-_]\w+)?\.po(?:\.\w+)?$", file.name)
    target = catalogue.metadata.get("Language") or (name_match[1] if name_match else "")
    if not target:
        raise DataError(f"{file}: missing `Language` header; add one, or name it like app.sw.po")
    source = catalogue.metadata.get("X-Source-Language", "en")
    singular_index = _get_singular_index(catalogue.metadata.get("Plural-Forms", ""))
    for entry in catalogue:
        if not entry.obsolete:
            translation = (
                "" if entry.fuzzy else entry.msgstr or entry.msgstr_plural.get(singular_index, "")
            )
            sides = (source, entry.msgid), (target, translation)
            yield (
                entry.linenum or 0,
                {
                    code.lower(): _strip_markup(_ACCELERATOR_MARK.sub("", side))
                    for code, side in sides
                },
            )


def _get_singular_index(plural_forms: str) -> int:
    """Return the index of the plural form for n = 1. In Arabic, index 0 is for n = 0."""
    try:
        return gettext.c2py(plural_forms.partition("plural=")[2].strip("; "))(1)
    except (ValueError, ZeroDivisionError):
        return 0


def _extract_text(element: Element | None) -> str:
    def iter_fragments(parent: Element) -> Iterator[str]:
        yield parent.text or ""
        for child in parent:
            yield from (
                [_INLINE_CODE_REPLACEMENTS[child.tag]]
                if child.tag in _INLINE_CODE_REPLACEMENTS
                else iter_fragments(child)
            )
            yield " " if child.get("mtype") == "seg" else ""
            yield child.tail or ""

    return "" if element is None else _strip_markup("".join(iter_fragments(element)))


def _strip_markup(message: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), message)
    return " ".join(_PLACEHOLDER.sub(" ", text).split())


UNIT_READERS = {
    ".tmx": iter_tmx_units,
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff"), iter_xliff_units),
    ".po": iter_po_units,
}
