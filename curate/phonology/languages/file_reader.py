"""Parse and validate language files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curate.core.toml_settings import convert, locate_key, read_toml
from curate.errors import DataError, UnreadableWordError, format_invalid_choice
from curate.phonology.languages.coverage import (
    find_epitran_maps,
    has_orthography,
    list_espeak_voices,
)
from curate.phonology.languages.language import Language, to_lowercase
from curate.phonology.languages.pronunciation_sources import SOURCES
from curate.phonology.segments import segment

_AFFIX_KEYS = ("proclitics", "prefixes", "suffixes", "enclitics")
_SEGMENT_KEYS = ("inventory", "epenthetic", "weak", "codas")
_LIST_KEYS = (*_AFFIX_KEYS, *_SEGMENT_KEYS, "function_words", "capitalised", "examples")
_ESCAPES = r"\\[pPN]\{[^}]*\}|\\.|<\w+>|::\w+::|%.*"
_TABLE_KEYS = (
    *("table", "spelling", "romanisation", "abbreviations", "marginal", "stands_for"),
    *("letters", "letter_names", "lower_case", "fold"),
)
# These keys are specific to one pronunciation source, and would corrupt another source's IPA.
_SOURCE_SPECIFIC_KEYS = (
    *("before", "after", "after_by_variety", "missing_marks", "keep_stress"),
    *("english_loans", "english_pattern", "marked", "variety", "script"),
)


def read_language_keys(path: Path) -> dict[str, Any]:
    """Return the keys of the file at `path`, normalised to the field formats of `Language`."""
    file_keys = {
        key: _normalise_list(key, value) for key, value in read_toml(path, composed=True).items()
    }
    if isinstance(file_keys.get("table"), dict):
        file_keys["table"] = _lowercase_table(file_keys["table"], path)
    return file_keys


def read_language(path: Path, base_keys: dict[str, Any]) -> dict[str, Any]:
    """Return `base_keys` overridden by the user's file at `path`, and validate the result."""
    file_keys = read_language_keys(path)
    source = _select_source(file_keys, base_keys.get("pronunciation", "epitran"))
    if source != base_keys.get("pronunciation", "epitran"):
        base_keys = {
            key: value for key, value in base_keys.items() if key not in _SOURCE_SPECIFIC_KEYS
        }
    elif "epitran" in file_keys and source == "epitran":  # the map's name determines the script
        base_keys = {key: value for key, value in base_keys.items() if key != "script"}
    data = base_keys | file_keys | {"code": base_keys["code"], "pronunciation": source}
    for key, message in iter_validation_errors(convert(data, Language, path)):
        raise DataError(f"{locate_key(path, key)}: {key}: {message}")
    return data


def _select_source(file_keys: dict[str, Any], base_source: str) -> Any:
    """Return the explicit `pronunciation`, else the source implied by the file's other keys."""
    if "pronunciation" in file_keys:
        return file_keys["pronunciation"]
    if SOURCES[base_source].required_key in file_keys:
        return base_source
    return next((key for key in ("epitran", "rules", "table") if key in file_keys), base_source)


def _normalise_list(key: str, value: Any) -> Any:
    """Normalise "ni, a" or ["ni", "a"] to "ni a", and strip - and = from affixes."""
    if key not in _LIST_KEYS or not isinstance(value, str | list):
        return value
    items = re.findall(r"[^\s,;]+", value if isinstance(value, str) else " ".join(map(str, value)))
    return " ".join(item.strip("-=") if key in _AFFIX_KEYS else item for item in items)


def _lowercase_table(table: dict[str, Any], path: Path) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for letters, ipa in table.items():
        if lowered.setdefault(to_lowercase(letters), ipa) != ipa:
            raise DataError(
                f"{locate_key(path, 'table')}: table: keys are case-insensitive, but "
                f"'{to_lowercase(letters)}' and its uppercase form have different IPA; use another "
                "letter"
            )
    return lowered


def iter_validation_errors(language: Language) -> Iterator[tuple[str, str]]:
    """Yield (key, message) for each invalid key of `language`."""
    for heading in _TABLE_KEYS:
        for key in set(getattr(language, heading)) & set(Language.__struct_fields__):
            yield key, f"move it above [{heading}]; all keys after that heading belong to the table"
    for key in ("letters", "lower_case", "fold"):
        for letter in getattr(language, key):
            if len(letter) != 1:
                yield key, f"'{letter}' is not a single character in Unicode's NFC; list its parts"
    if not re.fullmatch("C*V+C*", language.syllable):
        yield "syllable", f"expected a maximal syllable such as CCVC; got '{language.syllable}'"
    yield from _iter_source_errors(language)
    ipa = {key: [getattr(language, key)] for key in _SEGMENT_KEYS}
    ipa |= {"table": list(language.table.values()), "spelling": list(language.spelling)}
    for key in ("marginal", "stands_for"):
        ipa[key] = [*getattr(language, key), *getattr(language, key).values()]
    for key, texts in ipa.items():
        for text in texts:
            try:
                standard = segment(text)
            except UnreadableWordError as error:
                yield key, str(error)
            if key != "table" and standard != text.split():
                yield key, f"write '{text}' in standard IPA, as '{' '.join(standard)}'"
    yield from _iter_pattern_errors(language)


def _iter_source_errors(language: Language) -> Iterator[tuple[str, str]]:
    source, variety = language.pronunciation, language.variety or language.code
    for name in language.epitran.split():
        if name not in find_epitran_maps():
            yield "epitran", format_invalid_choice("Epitran map", name, find_epitran_maps())
    if source not in SOURCES:
        yield "pronunciation", format_invalid_choice("source", source, SOURCES)
    elif SOURCES[source].required_key == "table" and not language.table:
        yield "pronunciation", f"source '{source}' requires a non-empty [table] of letters and IPA"
    elif SOURCES[source].required_key == "rules" and not language.rules:
        yield "pronunciation", f"source '{source}' requires a non-empty `rules` key"
    elif source == "espeak" and variety.lower() not in map(str.lower, list_espeak_voices()):
        yield "variety", format_invalid_choice("eSpeak NG voice", variety, list_espeak_voices())
    elif source == "orthography2ipa" and not has_orthography(variety):
        yield "variety", f"orthography2ipa does not describe the spelling of '{variety}'"


def _iter_pattern_errors(language: Language) -> Iterator[tuple[str, str]]:
    import regex

    from curate.phonology.languages.rewrites import compile_rewriter
    from curate.phonology.languages.scripts import compile_foreign_character_pattern

    rewrites = {
        key: getattr(language, key)
        for key in (
            "before",
            "after",
            "rules",
            "marked",
            "transliteration",
            "english_loans",
            "unfold",
        )
    }
    for key in ("word_pattern", "loan_pattern", "english_pattern"):
        rewrites[key] = ((getattr(language, key), ""),)
    rewrites["missing_marks"] = tuple(
        (pattern, "") for *patterns, _ in language.missing_marks for pattern in patterns
    )
    variety_rules = [("after_by_variety", rules) for rules in language.after_by_variety.values()]
    for key, rules in [*rewrites.items(), *variety_rules]:
        try:
            compile_rewriter(rules)
        except DataError as error:
            yield key, str(error)
    for pattern, replacement in language.respell:
        try:
            re.sub(pattern, replacement, "")
        except (re.error, IndexError) as error:
            yield "respell", f"'{pattern}' is not a valid rule: {error}"
    after = language.after
    for rule in after.split("\n") if isinstance(after, str) else [old for old, _ in after]:
        if "g" in re.sub(_ESCAPES, "", rule):
            yield "after", f"write the g of '{rule}' as IPA's ɡ"
    try:
        compile_foreign_character_pattern(language.script)
    except regex.error:
        yield "script", f"expected ISO 15924 codes such as 'Latn Cyrl'; got '{language.script}'"
    words = [match[0] for match in regex.finditer(language.word_pattern, "a b\nc")]
    if regex.fullmatch(f"(?:{language.word_pattern})", "") or regex.search(r"\s", "".join(words)):
        yield "word_pattern", "a match cannot be empty or contain whitespace"
