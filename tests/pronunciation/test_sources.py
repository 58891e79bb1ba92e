import inspect
import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import write_file

from curate.core.package_data import get_package_directory
from curate.operations.lexicon import languages
from curate.phonology.languages import load_language
from curate.phonology.languages.pronunciation_sources import SOURCES
from curate.pronunciation import pronouncer
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.transcriber import resolve_source_function


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_function_references_in_sources_resolve(source):
    names = (source.transcriber, source.fallback, source.homographs, source.parts, source.entries)
    for name in filter(None, names):
        assert callable(resolve_source_function(name)), name


def test_function_references_in_pronouncer_resolve():
    names = re.findall(r'"(\w+:\w+)"', inspect.getsource(pronouncer))
    assert names
    for name in names:
        assert callable(resolve_source_function(name)), name


@pytest.mark.parametrize(
    ("code", "source"),
    [("fi", "epitran"), ("is", "espeak"), ("tet", "orthography2ipa"), ("und", "lexicon")],
)
def test_language_without_file_uses_first_supporting_library(code, source):
    assert load_language(code).pronunciation == source


def test_a_users_file_chooses_a_voice_or_another_source(curate):
    write_file("languages/pt.toml", 'variety = "pt-BR"')
    assert Pronouncer(load_language("pt"))(["tia"])[0].ipa.startswith("t͡ʃ ˈi")
    write_file("languages/fr.toml", 'epitran = "fra-Latn"')
    assert Pronouncer(load_language("fr"))(["bal"])[0].source == "epitran"


def run_in_subprocess(program):
    environment = {name: value for name, value in os.environ.items() if "ORT_" not in name}
    command = [sys.executable, "-X", "utf8", "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout.split()


SCRIPT_PRELUDE = """
import os, sys
from curate.phonology.languages import load_language
from curate.pronunciation.pronouncer import Pronouncer
def transcribe(code, word): assert Pronouncer(load_language(code))([word])[0].ipa
"""


def test_a_source_that_is_not_used_is_not_loaded():
    script = "transcribe('ko', '커피'); transcribe('ar', 'كِتَاب'); print(*sys.modules)"
    loaded = run_in_subprocess(SCRIPT_PRELUDE + script)
    libraries = b"epitran espeakng_loader orthography2ipa pypinyin onnxruntime icu4py pykakasi"
    assert b"curate.pronunciation.sources.rules" in loaded
    assert not set(libraries.split()) & set(loaded)


def test_onnxruntime_loads_with_its_telemetry_off(monkeypatch, tmp_path):
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "empty"))
    import_hook_script = """
class ImportHook:
    def find_spec(self, name, *_):
        if name == 'onnxruntime': print(os.environ.get('ORT_DISABLE_TELEMETRY'))
sys.meta_path.insert(0, ImportHook())
transcribe('ar', 'قهوة')
"""
    assert set(run_in_subprocess(SCRIPT_PRELUDE + import_hook_script)) == {b"1"}


def test_the_listing_shows_source_error_and_examples(curate):
    (line,) = curate("languages", "fra").out.splitlines()[1:]
    assert line.split()[:4] == ["fr", "French", "Latn", "espeak"]
    assert "%" in line and "crème /kʁɛm/" in line


def test_every_shipped_example_is_read():
    for row in languages():
        assert list(row.examples) == load_language(row.code).examples.split() != []


def test_user_override_clears_measured_phone_error(curate):
    write_file("languages/fr.toml", 'suffixes = "s"')
    assert languages("fr")[0].phone_error
    write_file("languages/fr.toml", 'after = "ʁ -> r"')
    assert languages("fr")[0].phone_error is None


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("ChatGPT", "Chat GPT"),
        ("OpenAI", "Open AI"),
        ("getUserName", "get User Name"),
        ("XMLHttpRequest", "XML Http Request"),
        ("iPhone", "iPhone"),
        ("Dr. Who", "doctor Who"),
        ("AT&T", "AT and T"),
        ("MP3 player", "MP 3 player"),
    ],
)
def test_splits_english_mixed_case_and_abbreviations(text, parts):
    assert Pronouncer(load_language("en")).split_words(text) == parts.split()


@pytest.mark.parametrize(
    ("text", "ipa"),
    [
        ("US", "j ˈuː # ˈɛ s"),
        ("us", "ˈʌ s"),
        ("DNA", "d ˈiː # ˈɛ n # ˈe ɪ̯"),
        ("NATO", "n ˈe ɪ̯ t o ʊ̯"),
        ("GAME ON", "ɡ ˈe ɪ̯ m # ˈɑ n"),
        ("Wi-Fi", "w ˈa ɪ̯ f ˌa ɪ̯"),
        ("GPUs", "d͡ʒ ˈiː # p ˈiː # j ˈuː z"),
    ],
)
def test_transcribes_english_initialisms_and_compounds(text, ipa):
    assert Pronouncer(load_language("en"))([text])[0].ipa == ipa


def test_out_of_vocabulary_words_use_model_trained_on_lexicon(curate):
    """The lexicon transcribes t as d, unlike Epitran."""
    syllables = [consonant + vowel for consonant in "tkmsl" for vowel in "aiuo"]
    words = [first + second for first in syllables for second in syllables]
    entries = [f"{word}\t{' '.join(word.replace('t', 'd'))}\n" for word in words if word != "tamu"]
    options = ["--lexicon", f"sw={write_file('sw.tsv', ''.join(entries))}"]
    stdout = curate("lexicon", "sw", "--words", write_file("words.txt", "tamu\nbeba"), *options).out
    assert "tamu\td a m u" in stdout
    assert "beba\tb e b a" in stdout


def test_espeak_loads_from_long_data_path(tmp_path):
    long_directory = tmp_path / ("d" * 160)
    shutil.copytree(get_package_directory("espeakng_loader"), long_directory / "espeakng_loader")
    run_in_subprocess(
        SCRIPT_PRELUDE + f"sys.path.insert(0, {str(long_directory)!r}); transcribe('fr', 'crème')"
    )
