"""Rejection of XML, HTML and RTF in no supported format, whose tags would be read as words."""

import re
from pathlib import Path

from curate.core.text_io import read_ascii_prefix, strip_compression_suffix
from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary
from curate.formats.dictionaries.format import DictionaryFormat, ReadRequest

_SUFFIXES = (".xml", ".html", ".htm", ".tei")
# A vocabulary may start with tokens such as <unk>, <s> and </s>, so two end tags are required.
_SIGNATURE = re.compile(
    r"<\?xml|<!doctype|<!--|<html|<JM|\{\\rtf|<\w[^<>]*>.*?</\w+>.*?</\w+>", re.S | re.I
)


def _is_markup(path: Path) -> bool:
    prefix = read_ascii_prefix(path)
    has_markup_suffix = strip_compression_suffix(path).suffix.lower() in _SUFFIXES
    return bool(_SIGNATURE.match(prefix)) or (has_markup_suffix and prefix.startswith("<"))


def _reject_markup(request: ReadRequest) -> Dictionary:
    raise DataError(
        f"{request.path}:1: expected a dictionary or a word list; got XML, HTML or RTF markup that "
        "is neither LIFT nor TEI. Export it as LIFT, TEI, CSV or plain text"
    )


FORMAT = DictionaryFormat("markup", _is_markup, _reject_markup)
