"""StarDict: an `.ifo` file with its `.idx`, `.dict` and `.syn`, in a directory or tar archive."""

import gzip
import html
import lzma
import re
import tarfile
import zlib
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from curate.core import limits
from curate.core.text_io import open_bytes, strip_compression_suffix
from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary, Entry
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    normalize_part_of_speech,
    parse_pronunciation_variants,
    partition_forms,
)
from curate.formats.dictionaries.format import (
    DictionaryFormat,
    ReadRequest,
    build_wiktionary_source,
)
from curate.formats.dictionaries.glosses import parse_sense
from curate.formats.dictionaries.homographs import assign_homograph_romanisations
from curate.formats.dictionaries.wiktionary import load_wiktionary_names
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code

_PART_SUFFIXES = (".ifo", ".idx", ".dict", ".syn")
_SYNONYM_TARGET = re.compile(rb"\0(.{4})", re.S)
_SENSE_LIST = re.compile(r"<i>([^<]*)</i>(?:<br>)?<ol>(.*?)</ol>", re.S)
_BREAK = re.compile(r"</?(?:li|br|p|div|def)\b[^>]*>|\n", re.I)
# XDXF repeats the headword in <k>, and has examples in <ex>.
_MARKUP = re.compile(r"<(k|ex|tr)>.*?</\1>|</?[A-Za-z][^<>]*>", re.S)
# WikDict: a grey transcription, a part of speech, and definitions in the headword's language.
# Each translation is an innermost <div> that holds only text.
_WIKDICT_PART_OF_SPEECH = re.compile(r'<font (?:class="grammar"[^>]*|color="green")>([^<]*)</font>')
_WIKDICT_TRANSCRIPTION = re.compile(r'<font color="gr[ae]y">([^<]*)</font>')
_WIKDICT_TRANSLATION = re.compile(r"<div>([^<>]+)</div>")
_TRANSCRIPTION = re.compile(r"<tr>([^<]*)</tr>|\A\s*(/[^/\n<>]+/)")
_NON_TEXT_ELEMENT = re.compile(r"<(style|script)\b.*?</\1>|<!--.*?-->", re.S | re.I)
_ARCHIVE_ERRORS = (tarfile.TarError, OSError, EOFError, zlib.error, lzma.LZMAError)
_SENSE_NUMBER = re.compile(r"^\s*\d+[.)]\s+")
# Field types: plain text, and Pango, HTML or XDXF markup. `t` is a transcription.
_DEFINITION_FIELD_TYPES = "mlghx"
# A "form" shared by more headwords than this is a classifier, an auxiliary or a table label.
_MAX_HEADWORDS_PER_FORM = 10


def _is_stardict(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob("*.ifo"))
    if strip_compression_suffix(path).suffix.lower() in (".ifo", ".tar", ".tgz"):
        return True
    # Browsers rename a second download, as in `name.tar (1).gz`.
    with suppress(*_ARCHIVE_ERRORS):
        return path.is_file() and tarfile.is_tarfile(path)
    return False


def _list_files(path: Path) -> list[Path]:
    info_path = min(path.glob("*.ifo")) if path.is_dir() else path
    if info_path.suffix != ".ifo":
        return [path]
    names = (
        info_path.stem + part + compression_suffix
        for part in _PART_SUFFIXES[1:]
        for compression_suffix in ("", ".dz", ".gz")
    )
    return [info_path, *filter(Path.is_file, map(info_path.with_name, names))]


def _read_parts(path: Path, suffixes: Container[str]) -> dict[str, bytes]:
    """Return the decompressed bytes of each part in `suffixes`, keyed by suffix."""
    files = _list_files(path)
    if files[0].suffix != ".ifo":
        return _read_archive_parts(path, suffixes)
    contents = {}
    for file in files:
        if (part := strip_compression_suffix(file).suffix) in suffixes:
            with open_bytes(file) as stream:
                contents[part] = _check_size(stream.read(limits.MAX_FILE_CHARACTERS + 1), file)
    return contents


def _read_archive_parts(path: Path, suffixes: Container[str]) -> dict[str, bytes]:
    contents = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = Path(member.name)
                part = strip_compression_suffix(name).suffix
                stream = archive.extractfile(member) if member.isfile() else None
                if stream is None or part not in suffixes or name.name.startswith("._"):
                    continue
                if part in contents:
                    raise DataError(
                        f"{path}: contains multiple dictionaries; extract it and pass one .ifo file"
                    )
                decompressed = stream if name.suffix == part else gzip.open(stream)  # noqa: SIM115
                contents[part] = _check_size(
                    decompressed.read(limits.MAX_FILE_CHARACTERS + 1), path
                )
            # The decompressor verifies its checksum only at the end of the stream.
            while archive.fileobj.read(1 << 20):
                pass
    except _ARCHIVE_ERRORS as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        message = getattr(error, "strerror", None) or f"the file is corrupt or truncated ({cause})"
        raise DataError(f"{path}: {message}") from error
    return contents


def _check_size(data: bytes, path: Path) -> bytes:
    if len(data) > limits.MAX_FILE_CHARACTERS:
        raise DataError(f"{path}: decompressed size exceeds {limits.MAX_FILE_CHARACTERS:,} bytes")
    return data


def _parse_info(contents: dict[str, bytes]) -> dict[str, str]:
    lines = contents.get(".ifo", b"").decode(errors="replace").splitlines()
    return {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}


def _build_source(path: Path, info: dict[str, str]) -> SourceMetadata:
    name, author = info.get("bookname") or path.name, info.get("author", "")
    if "Wiktionary" in name:
        return build_wiktionary_source(
            name, author or "others", "https://www.wiktionary.org", "3.0"
        )
    return SourceMetadata(name, credit=author, url=info.get("website", ""))


def _read_source(path: Path) -> SourceMetadata:
    return _build_source(path, _parse_info(_read_parts(path, [".ifo"])))


def _read_stardict(request: ReadRequest) -> Dictionary:
    path = request.path
    contents = _read_parts(path, _PART_SUFFIXES)
    for part in _PART_SUFFIXES[:3]:
        if part not in contents:
            raise DataError(f"{path}: the StarDict dictionary has no {part} file")
    if not (info := _parse_info(contents)):
        raise DataError(f"{path}: the StarDict dictionary's .ifo file is empty")
    try:
        entries = list(_iter_entries(contents, info))
    except ValueError as error:
        raise DataError(f"{path}: the StarDict dictionary is corrupt ({error})") from error
    assign_homograph_romanisations(entries)
    dictionary = Dictionary(entries, _build_source(path, info))
    if name_match := re.search(r"\(([a-z]{2,3})-([a-z]{2,3})\)", info.get("bookname", "")):
        dictionary.language, dictionary.gloss_language = map(normalise_code, name_match.groups())
    if codes := _find_wiktionary_codes(info.get("bookname", "")):
        preferred_codes = (request.language, dictionary.language, *codes)
        dictionary.language = next(code for code in preferred_codes if code in codes)
        dictionary.gloss_language = "en"
    return dictionary


def _find_wiktionary_codes(title: str) -> list[str]:
    """Return the codes of the language that `title` names. The code in a title may be wrong."""
    name, separator, _ = title.partition("-English Wiktionary")
    return [code for code, names in load_wiktionary_names().items() if separator and name in names]


def _iter_entries(contents: dict[str, bytes], info: dict[str, str]) -> Iterator[Entry]:
    offset_bytes = 8 if info.get("idxoffsetbits") == "64" else 4
    index = re.findall(rb"([^\0]*)\0(.{%d})(.{4})" % offset_bytes, contents[".idx"], re.S)
    if str(len(index)) != info.get("wordcount", str(len(index))):
        raise ValueError(f"its index has {len(index)} words, not {info['wordcount']}")
    synonyms = _parse_synonyms(contents.get(".syn", b""), info)
    for entry_index, (word, offset, size) in enumerate(index):
        headword, start = word.decode(), int.from_bytes(offset)
        end = start + int.from_bytes(size)
        if end > len(contents[".dict"]):
            raise ValueError(f"'{headword}' points past the end of the entries")
        fields = list(_iter_fields(contents[".dict"][start:end], info.get("sametypesequence", "")))
        text = "\n".join(
            data.decode() for field_type, data in fields if field_type in _DEFINITION_FIELD_TYPES
        )
        ipa = ", ".join(data.decode() for field_type, data in fields if field_type == "t")
        forms, romanisations = partition_forms(headword, synonyms.get(entry_index, ()))
        transcriptions, sections = _parse_article(text)
        ipa = ipa or ", ".join(transcriptions)
        for part_of_speech, senses in sections:
            entry = Entry(
                headword,
                normalize_part_of_speech(part_of_speech),
                forms=forms,
                pronunciations=parse_pronunciation_variants(ipa) if ipa else (),
                romanisations=romanisations,
                line=entry_index + 1,
            )
            yield from build_entries_from_senses(entry, map(parse_sense, _iter_definitions(senses)))


def _parse_article(text: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the transcriptions in `text`, and the markup of each part of speech's senses."""
    if sections := _SENSE_LIST.findall(text):
        return [], sections
    text = _NON_TEXT_ELEMENT.sub("", text)
    transcriptions = _WIKDICT_TRANSCRIPTION.findall(text)
    preamble, *parts = _WIKDICT_PART_OF_SPEECH.split(text)
    if parts or transcriptions:
        sections = [
            (name, "\n".join(_WIKDICT_TRANSLATION.findall(body)))
            for name, body in zip(["", *parts[::2]], [preamble, *parts[1::2]], strict=True)
        ]
        if sections := [section for section in sections if section[1]]:
            return list(map(html.unescape, transcriptions)), sections
        text = _WIKDICT_PART_OF_SPEECH.sub("", _WIKDICT_TRANSCRIPTION.sub("", text))
        return transcriptions, [("".join(parts[:1]), re.sub("/,? ?/", "", text))]
    transcriptions = [tagged or slashed[1:-1] for tagged, slashed in _TRANSCRIPTION.findall(text)]
    return transcriptions, [("", _TRANSCRIPTION.sub("", text))]


def _parse_synonyms(data: bytes, info: dict[str, str]) -> dict[int, list[str]]:
    """Return the synonyms in the `.syn` file `data`, keyed by entry index."""
    parts = _SYNONYM_TARGET.split(data)
    targets = np.frombuffer(b"".join(parts[1::2]), ">u4")
    if str(len(targets)) != info.get("synwordcount", str(len(targets))):
        raise ValueError(f"its .syn file has {len(targets)} words, not {info['synwordcount']}")
    words = list(map(bytes.decode, parts[:-1:2]))
    headword_counts = np.fromiter(map(Counter(words).__getitem__, words), np.int64, len(words))
    rows = np.flatnonzero(headword_counts <= _MAX_HEADWORDS_PER_FORM)
    rows = rows[np.argsort(targets[rows], kind="stable")]
    indices, starts = np.unique(targets[rows], return_index=True)
    words = np.array(words, object)[rows].tolist()
    spans = pairwise([*starts.tolist(), len(words)])
    return {index: words[slice(*span)] for index, span in zip(indices.tolist(), spans, strict=True)}


def _iter_fields(data: bytes, types: str) -> Iterator[tuple[str, bytes]]:
    """Yield (type, bytes) for each text field. Text is NUL-terminated.

    Upper-case types are length-prefixed, and are skipped. If `types` (`sametypesequence`) is set,
    entries omit the type bytes and the last field has no terminator.
    """
    index = 0
    while data:
        if types:
            field_type = types[index]
            index += 1
            if index == len(types):
                yield field_type, data
                return
        else:
            field_type, data = chr(data[0]), data[1:]
        if field_type.isupper():
            data = data[4 + int.from_bytes(data[:4]) :]
        else:
            field, _, data = data.partition(b"\0")
            yield field_type, field


def _iter_definitions(text: str) -> Iterator[str]:
    for fragment in _BREAK.split(text):
        if fragment:
            text = _MARKUP.sub("", fragment) if "<" in fragment else fragment
            yield _SENSE_NUMBER.sub("", html.unescape(text))


FORMAT = DictionaryFormat(
    "StarDict", _is_stardict, _read_stardict, _read_source, _list_files, is_cached=True
)
