"""List the languages that the installed G2P libraries support, without importing them."""

import csv
import re
from functools import cache
from pathlib import Path

import msgspec

from curate.core.package_data import get_package_directory
from curate.phonology.languages.scripts import is_written_in

# ISO 15924 codes of orthography2ipa's script names, for scripts that several languages use.
_SCRIPT_CODES = {
    "Latin": "Latn", "Cyrillic": "Cyrl", "Cyrl": "Cyrl", "Arabic": "Arab", "Greek": "Grek",
    "Hebrew": "Hebr", "Devanagari": "Deva", "Bengali": "Beng", "Georgian": "Geor",
    "Syriac": "Syrc", "Tifinagh": "Tfng", "Lontara": "Bugi", "Meroitic": "Mero",
}  # fmt: skip
_MIN_ALPHABET_SIZE = 12


@cache
def find_epitran_maps() -> dict[str, Path]:
    files = sorted((get_package_directory("epitran") / "data" / "map").glob("*-*.csv"))
    return {path.stem: path for path in files}


def read_epitran_map(name: str) -> list[tuple[str, str]]:
    """Return the (letters, IPA) rows of the Epitran map `name`."""
    with find_epitran_maps()[name].open(encoding="utf-8") as stream:
        _header, *rows = csv.reader(stream)
    return [(letters, ipa) for letters, ipa, *_ in (row for row in rows if len(row) > 1)]


def get_map_script(name: str) -> str:
    """Return the script code in an Epitran map name: `Cyrl` for `srp-Cyrl`."""
    return name.split("-")[1][:4].title()


@cache
def list_espeak_voices() -> list[str]:
    """Return the voices whose dictionary is installed; the others read no word."""
    directory = get_package_directory("espeakng_loader") / "espeak-ng-data"
    return sorted(
        path.name
        for path in (directory / "lang").rglob("*")
        if path.is_file() and (directory / f"{_read_dictionary_name(path)}_dict").is_file()
    )


def _read_dictionary_name(voice: Path) -> str:
    """Return the voice file's `dictionary`, which defaults to its first `language`."""
    text = voice.read_text("utf-8", errors="replace")
    match = re.search(r"(?m)^dictionary\s+(\w+)", text) or re.search(r"(?m)^language\s+(\w+)", text)
    return match[1] if match else voice.name


class OrthographyMetadata(msgspec.Struct):
    """The fields read from an orthography2ipa file. A "stub" file has no spelling rules."""

    quality: str = "stub"
    glottolog_code: str | None = None
    script: str = ""
    graphemes: dict[str, msgspec.Raw] | None = None


def read_orthography_metadata(variety: str) -> OrthographyMetadata:
    directory = get_package_directory("orthography2ipa") / "data"
    # A language with regional files, such as fr-FR, has no plain one.
    for path in (directory / f"{variety}.json", directory / f"{variety}-{variety.upper()}.json"):
        if path.is_file():
            return msgspec.json.decode(path.read_bytes(), type=OrthographyMetadata)
    return OrthographyMetadata()


def find_orthography_scripts(variety: str, default_script: str) -> str:
    """Return the scripts that orthography2ipa reads for `variety`, often only a romanisation."""
    metadata = read_orthography_metadata(variety)
    declared_script = _SCRIPT_CODES.get(metadata.script, default_script)
    graphemes = metadata.graphemes or {}
    scripts = [
        script
        for script in dict.fromkeys((default_script, declared_script))
        if sum(is_written_in(grapheme, script) for grapheme in graphemes) >= _MIN_ALPHABET_SIZE
    ]
    return " ".join(scripts) or declared_script


def has_orthography(variety: str) -> bool:
    return read_orthography_metadata(variety).quality != "stub"


def list_supported_codes() -> set[str]:
    """Return the codes that Epitran, eSpeak NG or orthography2ipa supports, unnormalised."""
    directory = get_package_directory("orthography2ipa") / "data"
    orthography_codes = [
        path.stem for path in directory.glob("*.json") if has_orthography(path.stem)
    ]
    names = [*find_epitran_maps(), *list_espeak_voices(), *orthography_codes]
    return {code for name in names if len(code := name.partition("-")[0]) in (2, 3)}
