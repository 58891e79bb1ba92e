"""FreeDict's dictd files: an `.index`, and the `.dict` or `.dict.dz` that it points into."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from curate.core.text_io import iter_numbered_lines, open_bytes
from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary, Entry
from curate.formats.dictionaries.entries import normalize_part_of_speech
from curate.formats.dictionaries.format import DictionaryFormat, ReadRequest, detect_licence
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code

_BASE64 = {
    digit: value
    for value, digit in enumerate(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    )
}
# Pronunciations, parts of speech, notes, cross-references and the numbers of senses.
_ANNOTATION = re.compile(
    r" /[^/\n]*/|<[^>\n]*>|\((?:[^()\n]|\([^()\n]*\))*\)|\[[^\]\n]*\]|\{[^}\n]*\}"
    r"|^\d+\.(?: |$)|^ Plural of [^:\n]*:|\n (?!Plural of).*",
    re.M,
)
_WORD_SEPARATOR = re.compile(r"[\n,;،؛]| \d\. ")
_PRONUNCIATION = re.compile(r" /([^/\n]+)/")
_PART_OF_SPEECH = re.compile(r"<([^>,\n]+)")
_PLURAL = re.compile(r"\(pl: \{([^}]+)\}")
_PLURAL_OF = re.compile(r"^ Plural of \{?([^:{}\n]+)", re.M)
_HEADER_BYTES = 20_000


def _list_files(path: Path) -> list[Path]:
    uncompressed = path.with_suffix(".dict")
    return [path, uncompressed if uncompressed.exists() else path.with_suffix(".dict.dz")]


def _read_source(path: Path) -> SourceMetadata:
    with open_bytes(_list_files(path)[1]) as stream:
        header = " ".join(stream.read(_HEADER_BYTES).decode(errors="replace").split())
    licence = detect_licence(header)
    if "freedict" not in header.lower():
        return SourceMetadata(path.name, licence)
    authors = "FreeDict, and the authors named in the dictionary"
    return SourceMetadata(path.stem, licence, authors, "https://freedict.org")


def _read_freedict(request: ReadRequest) -> Dictionary:
    path = request.path
    name_match = re.search(r"(?:^|[-_.])([a-z]{2,3})-([a-z]{2,3})$", path.stem)
    if not (name_match or request.language):
        raise DataError(
            f"{path}: the file name must end in two language codes, as in freedict-swh-eng.index"
        )
    entries = [entry for line, text in _iter_articles(path) for entry in _parse_article(text, line)]
    dictionary = Dictionary(entries, _read_source(path), is_translation_table=True)
    if name_match:
        dictionary.language, dictionary.gloss_language = map(normalise_code, name_match.groups())
    return dictionary


def _parse_article(article: str, line: int) -> Iterator[Entry]:
    heading = article.partition("\n")[0]
    first_line, _, body = _ANNOTATION.sub("", article).partition("\n")
    headwords = _split_words(first_line)
    part_of_speech = _PART_OF_SPEECH.search(heading)
    singular = _PLURAL_OF.search(article)
    pronunciations = _PRONUNCIATION.findall(heading)
    if len(pronunciations) != len(headwords):
        pronunciations = []
    for index, headword in enumerate(headwords):
        yield Entry(
            headword,
            normalize_part_of_speech(part_of_speech[1]) if part_of_speech else "",
            glosses=_split_words(body),
            forms=tuple(_PLURAL.findall(heading)),
            pronunciations=tuple(pronunciations[index : index + 1]),
            form_of=singular[1].strip() if singular else "",
            relation="inflection" if singular else "",
            line=line,
        )


def _split_words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, _WORD_SEPARATOR.split(text)))))


def _iter_articles(path: Path) -> Iterator[tuple[int, str]]:
    """Yield (index line number, text) for each article, at its first reference in the index."""
    with open_bytes(_list_files(path)[1]) as stream:
        data = stream.read()
    is_resaved = b"\r\n" in data or data.startswith(codecs.BOM_UTF8)
    seen_offsets = set()
    for line, text in iter_numbered_lines(path):
        try:
            key, offset, length = text.rstrip().split("\t")[:3]
            start, size = _decode_base64_integer(offset), _decode_base64_integer(length)
            article = data[start : start + size].decode()
        except (ValueError, KeyError) as error:
            raise DataError(f"{path}:{line}: this does not point to a dictd entry") from error
        if start + size > len(data):
            raise DataError(f"{path}:{line}: this points past the end of the entries")
        if is_resaved and not article.endswith("\n"):
            raise DataError(
                f"{path}:{line}: the entries have moved, as their file was saved by an editor"
            )
        if start not in seen_offsets and not key.startswith(("00database", "00-database")):
            seen_offsets.add(start)
            yield line, article


def _decode_base64_integer(digits: str) -> int:
    number = 0
    for digit in digits:
        number = number * 64 + _BASE64[digit]
    return number


FORMAT = DictionaryFormat(
    "FreeDict",
    lambda path: path.suffix == ".index",
    _read_freedict,
    _read_source,
    _list_files,
    is_cached=True,
)
