"""Load a language by code: the user's file overrides the built-in one, then library defaults."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from curate.errors import UsageError
from curate.phonology.languages.coverage import (
    find_epitran_maps,
    find_orthography_scripts,
    get_map_script,
    has_orthography,
    list_espeak_voices,
)
from curate.phonology.languages.file_reader import read_language, read_language_keys
from curate.phonology.languages.language import Language

_BUILTIN_DIRECTORY = Path(__file__).with_name("data")
# Deprecated codes that still occur in files. langcodes also maps Tagalog to Filipino.
_CODE_ALIASES = {"iw": "he", "in": "id", "ji": "yi", "fil": "tl"}


class LanguagePair(NamedTuple):
    donor: Language
    recipient: Language

    def __str__(self) -> str:
        return f"{self.donor.code}-{self.recipient.code}"


def parse_pair(codes: str) -> LanguagePair:
    """Load the two languages of a `DONOR-RECIPIENT` string."""
    parts = codes.split("-")
    if len(parts) != 2:
        raise UsageError(f"a language pair must be DONOR-RECIPIENT, such as en-ja; got '{codes}'")
    pair = LanguagePair(*map(load_language, parts))
    if pair.donor.code == pair.recipient.code:
        raise UsageError(
            f"donor and recipient must differ; both are '{pair.donor.code}' in '{codes}'"
        )
    return pair


def load_language(code: str) -> Language:
    """Return the `Language` for an ISO 639 code, merging its files and defaults."""
    if not re.fullmatch("[A-Za-z]{2,3}", code):
        raise UsageError(f"'{code}' is not an ISO 639 code of two or three letters, such as sw")
    code = normalise_code(code)
    data: dict[str, Any] = {"code": code}
    for path in find_language_files(code):
        # Built-in files are validated by the test suite, not at run time.
        data = (
            data | _read_builtin_keys(path)
            if path.parent == _BUILTIN_DIRECTORY
            else read_language(path, data)
        )
    if data.get("pronunciation", "epitran") == "epitran" and not data.get("epitran"):
        data |= _select_default_source(code)
    if "script" not in data:
        data["script"] = _infer_script(data)
    main_script = data["script"].partition(" ")[0]
    return msgspec.convert(
        _read_builtin_keys(_BUILTIN_DIRECTORY / "scripts.toml").get(main_script, {}) | data,
        Language,
    )


def list_builtin_codes() -> list[str]:
    """Return the codes of the built-in language files."""
    return sorted(path.stem for path in _BUILTIN_DIRECTORY.glob("*.toml") if len(path.stem) <= 3)


def list_user_codes() -> list[str]:
    """Return the codes of the user's language files."""
    codes = map(_get_file_code, find_user_language_files())
    return [code for code in codes if re.fullmatch("[a-z]{2,3}", code)]


_read_builtin_keys = cache(read_language_keys)


@cache
def normalise_code(tag: str) -> str:
    """Return the shortest code of a language: `sw` for `swh`, `swa`, `SW` or `sw-KE`."""
    code = re.split("[-_@]", tag.lower())[0]
    if re.fullmatch("[a-z]{3}", code) and not find_language_files(code):
        return _shorten_code(code, macro=True)
    return _CODE_ALIASES.get(code, code)


def is_registered(code: str) -> bool:
    import langcodes

    return langcodes.tag_is_valid(code)


def to_iso639_3(code: str) -> str:
    """Return the ISO 639-3 equivalent of `code`, or "" if there is none."""
    import langcodes

    try:
        return langcodes.Language.get(code, normalize=False).to_alpha3()
    except LookupError:
        return ""


def find_language_files(code: str) -> list[Path]:
    """Return the files that define `code`, in override order: built-in, then the user's."""
    files = [_BUILTIN_DIRECTORY / f"{code}.toml", *find_user_language_files()]
    return [path for path in files if _get_file_code(path) == code and path.is_file()]


@cache
def _get_file_code(path: Path) -> str:
    """Return a file's language code: tr for `tur.toml`, but arz (not ar) for `arz.toml`."""
    code = path.name.lower().removesuffix(".txt").removesuffix(".toml")
    return _shorten_code(code, macro=False) if re.fullmatch("[a-z]{3}", code) else code


def _shorten_code(code: str, *, macro: bool) -> str:
    import langcodes

    short_code = langcodes.standardize_tag(code, macro=macro).partition("-")[0]
    return _CODE_ALIASES.get(short_code, short_code)


def find_user_language_files() -> list[Path]:
    directory = os.environ.get("CURATE_LANGUAGES")
    if directory and not Path(directory).is_dir():
        raise UsageError(f"CURATE_LANGUAGES must be an existing directory; got '{directory}'")
    files = sorted(Path(directory or "languages").glob("*.*"))
    # Notepad adds .txt, and Windows hides it.
    return [path for path in files if path.name.lower().endswith((".toml", ".toml.txt"))]


def _select_default_source(code: str) -> dict[str, str]:
    """Select the first of Epitran, eSpeak NG and orthography2ipa that supports `code`."""
    if not is_registered(code) and not find_language_files(code):
        raise UsageError(
            f"'{code}' is not an ISO 639 language code. Check it, or add languages/{code}.toml"
        )
    if maps := _select_default_epitran_maps(code):
        return {"epitran": " ".join(maps)}
    if code in list_espeak_voices():
        return {"pronunciation": "espeak"}
    return {"pronunciation": "orthography2ipa" if has_orthography(code) else "lexicon"}


@cache
def _select_default_epitran_maps(code: str) -> list[str]:
    """Return the shortest-named map for each script of `code`, the default script first."""
    prefix = f"{to_iso639_3(code)}-"
    # Epitran lists some macrolanguages under one member: quy for Quechua, npi for Nepali.
    maps = [name for name in find_epitran_maps() if name.startswith(prefix)] or [
        name for name in find_epitran_maps() if _shorten_code(name[:3], macro=True) == code
    ]
    default_script = get_default_script(code)
    by_script: dict[str, str] = {}
    for name in sorted(maps, key=lambda name: (get_map_script(name) != default_script, len(name))):
        by_script.setdefault(get_map_script(name), name)
    return list(by_script.values())


def _infer_script(data: dict[str, Any]) -> str:
    """Return the script codes, or "" for table, rules and lexicon, which may be romanised."""
    source = data.get("pronunciation", "epitran")
    if source == "epitran":
        return " ".join(map(get_map_script, data["epitran"].split()))
    if source in ("table", "rules", "lexicon"):
        return ""
    default_script = get_default_script(data["code"])
    if source == "orthography2ipa":
        return find_orthography_scripts(data.get("variety") or data["code"], default_script)
    return default_script


def get_default_script(code: str) -> str:
    """Return CLDR's likely script for `code`. It is `Latn` for a language that CLDR lacks."""
    import langcodes

    return langcodes.Language.get(code).maximize().script or ""
