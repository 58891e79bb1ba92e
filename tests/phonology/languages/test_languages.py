import pytest
from helpers import read_tsv_rows, write_file, write_pair_list

from curate.formats.bitext.tokenization import tokenize
from curate.phonology.languages import load_language, normalise_code
from curate.phonology.languages.affixes import AffixMatcher
from curate.phonology.languages.file_reader import iter_validation_errors
from curate.phonology.languages.names import find_language_code
from curate.phonology.languages.registry import list_builtin_codes
from curate.pronunciation.pronouncer import Pronouncer

BUILTIN_CODES = list_builtin_codes()


@pytest.mark.parametrize("code", BUILTIN_CODES)
def test_builtin_language_is_named_and_valid(code):
    definition = load_language(code)
    assert definition.name and definition.script
    assert list(iter_validation_errors(definition)) == []


def test_japanese_inventory_matches_blair_and_ingram():
    assert (len(load_language("ja").consonants), len(load_language("ja").vowels)) == (20, 5)


@pytest.mark.parametrize("code", ["swh", "swa", "SW"])
def test_code_aliases_load_same_language(code):
    assert load_language(code) == load_language("sw")


def test_language_without_file_defaults_to_epitran():
    assert [r.ipa for r in Pronouncer(load_language("hu"))(["csap", "És"])] == ["t͡ʃ ˈɒ p", "ˈeː ʃ"]


def test_user_file_adds_language(curate):
    write_file(
        "languages/qaa.toml", 'pronunciation = "table"\n[table]\nb = "b"\no = "o"\nsh = "ʃ"\n'
    )
    curate(
        "gather", write_pair_list("l.tsv", [("bush", "bosho")]), "--pair", "en-qaa", "-o", "p.tsv"
    )
    curate("align", "p.tsv", "-o", "a.tsv")
    assert [read_tsv_rows("a.tsv")[0][group] for group in ("head", "vowel")] == ["b o ʃ", "_ _ o"]


def test_user_file_overrides_only_its_keys(curate):
    write_file("languages/sw.toml", 'suffixes = "-zz, =y"\n')
    assert (load_language("sw").suffixes, load_language("sw").name) == ("zz y", "Swahili")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (
            'name = "T"\nprefixs = "a"',
            "tr.toml:2: unknown option 'prefixs'; did you mean 'prefixes'?",
        ),
        ('inventory = "a g"', "as 'a ɡ'"),
        ('inventory = "a 7"', "U+0037"),
        ('epitran = "tur-latn"', "did you mean 'tur-Latn'"),
        ('before = [["(", ""]]', "not a valid rule"),
        ("prefixes = 3", "tr.toml:1"),
        ("name = ", "not valid TOML"),
        ("name = Turkish", "tr.toml:1: this is not valid TOML"),
        ('pronunciation = "epitrn"', "did you mean 'epitran'"),
        ('unicode_form = "nfc"', "did you mean 'NFC'"),
        ('[table]\na = "a"\nsuffixes = "lar"', "tr.toml:3: suffixes: move it above [table]"),
        ('after = [["g", "k"]]', "IPA's ɡ"),
        ("word_pattern = '\\w*'", "cannot be empty"),
        ('word_pattern = "\\w+"', "single quotes"),
        ("a" + ".a" * 200 + " = 1", "limit of 100 parts"),
    ],
)
def test_invalid_language_file_reports_cause(curate, text, expected_message):
    write_file("languages/tr.toml", text)
    assert (
        expected_message
        in curate("gather", write_pair_list("l.tsv", [("a", "b")]), "--pair", "ar-tr", status=1).err
    )


@pytest.mark.parametrize("pair", ["en", "en-en", "en-japanese", "en-zz"])
def test_invalid_pair_is_usage_error(curate, pair):
    curate("gather", write_pair_list("l.tsv", [("a", "b")]), "--pair", pair, status=2)


@pytest.mark.parametrize("name", ["tr.toml", "tur.toml", "TR.TOML", "tr.toml.txt"])
def test_accepts_file_name_and_syntax_variants(curate, name):
    text = 'suffixes = ["-lar", "-ler"]\nweak = "h, j"\n[table]\n"C\u0327" = "ts"\nA = "a"\n'
    write_file(f"languages/{name}", "\ufeff" + text.replace("\n", "\r\n"))
    turkish = load_language("tr")
    assert (turkish.suffixes, turkish.weak) == ("lar ler", "h j")
    assert Pronouncer(turkish)(["ça"])[0].ipa == "t͡s a"


def test_word_pattern_allows_capture_groups(curate):
    write_file("languages/sw.toml", """word_pattern = "[a-z]+('[a-z]+)*" """)
    assert tokenize("ng'ombe na", load_language("sw")) == ["ng'ombe", "na"]


def test_strips_stacked_prefixes():
    word = "waliomsaidia"
    stems = {
        word[start:end] for start, end, _ in AffixMatcher(load_language("sw")).iter_analyses(word)
    }
    assert {word, "saidia", "said"} <= stems
    assert "aidia" not in stems


@pytest.mark.parametrize(("tag", "code"), [("tgl", "tl"), ("iw", "he"), ("sr@latin", "sr")])
def test_normalises_legacy_codes(tag, code):
    assert normalise_code(tag) == code


def test_tagalog_map_and_hausa_ejectives():
    assert load_language("tl").epitran == "tgl-Latn"
    assert Pronouncer(load_language("ha"))(["tsari"])[0].ipa.startswith("t͡sʼ a")


def test_ignores_backup_language_file(curate):
    write_file("languages/sw.old.toml", 'after = [["t", "d"]]')
    assert (
        "k i t a b u" in curate("lexicon", "sw", "--words", write_file("words.txt", "kitabu")).out
    )


def test_rejects_table_keys_differing_only_in_case(curate):
    write_file("languages/ain.toml", '[table]\nt = "t"\nT = "ʈ"\n')
    result = curate("lexicon", "ain", "--words", write_file("words.txt", "t"), status=1)
    assert "'t' and its uppercase form" in result.err


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Swahili", "sw"),
        ("greek", "el"),
        ("swh", "sw"),
        ("pt-BR", "pt"),
        ("native", ""),
        ("zz", ""),
    ],
)
def test_finds_language_by_name_or_code(name, code):
    assert find_language_code(name) == code
