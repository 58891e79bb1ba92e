"""Common words, English loans and stress in the built-in languages."""

import pytest
from helpers import write_file

from curate.errors import DataError
from curate.operations.lexicon import languages
from curate.phonology.languages import load_language
from curate.pronunciation.lexicon.word_sources import list_frequent_words
from curate.pronunciation.pronouncer import Pronouncer


def transcribe_words(code, words):
    return [
        result.ipa.replace(" ", "") for result in Pronouncer(load_language(code))(words.split())
    ]


@pytest.mark.parametrize(
    ("code", "words", "expected"),
    [
        ("es", "hijo historia gusto seguro", "ˈixo istˈoɾja ɡˈusto seɡˈuɾo"),
        ("es", "geografía ciudad estoy guerra", "xeoɡɾafˈia sjudˈad estˈoi̯ ɡˈera"),
        ("pt", "final contar ser", "finˈal kõtˈaɾ sˈeɾ"),
        ("ru", "фильм день пальто лампа", "fʲilʲm dʲenʲ pɐlʲto ɫampə"),
        ("el", "δουλειά έρευνα ευχαριστώ", "ðuʎˈa ˈeɾevna efxaɾistˈo"),
        ("pl", "moim granica", "mˈɔim ɡraɲˈit͡sa"),
        ("cs", "práce slovo vlk kde", "prˈaːt͡sɛ slˈovo vˈl̩k ɡdˈɛ"),
        ("hu", "aztán tudja", "ˈɒstaːn tˈuɟːɒ"),
        ("ro", "lui lupi iarnă", "luj lupʲ jarnə"),
        ("it", "formazione via", "format͡sjone via"),
        ("tl", "mga kanya", "maŋa kanja"),
        ("grc", "ἱστορία αἷμα ἄγγελος", "historia hai̯ma aŋɡelos"),
        ("la", "cāseus iānua", "kaːseus jaːnua"),
        ("cu", "градъ ⰿⰾⱑⰽⱁ", "ɡradʊ mlæko"),
        ("km", "ភាសា", "pʰiəsaː"),
        ("crh", "qara", "qara"),
        ("fo", "hús", "hʉuːs"),
        ("xal", "ном", "nom"),
    ],
)
def test_common_words(code, words, expected):
    assert transcribe_words(code, words) == expected.split()


@pytest.mark.parametrize(
    ("code", "words", "expected"),
    [
        ("fr", "parking leader marketing cartoon", "paʁkiŋ lidœʁ maʁketiŋ kaʁtun"),
        ("de", "Server Speaker Theater", "søːɐ̯vɐ spiːkɐ teːaːtɐ"),
        ("nl", "website", "ʋɛpsɑjt"),
        ("it", "speaker", "spiker"),
        ("sv", "computer", "kɔmpjuːter"),
    ],
)
def test_english_loans_have_the_recipients_sounds(code, words, expected):
    assert transcribe_words(code, words) == expected.split()


def test_english_loan_does_not_change_the_voice_of_later_words():
    assert transcribe_words("fr", "parking crème") + transcribe_words("fr", "crème") == [
        "paʁkiŋ",
        "kʁɛm",
        "kʁɛm",
    ]


def test_variety_rules_apply_to_that_variety_only(curate):
    assert transcribe_words("pt", "segundo") == ["sɨɡˈũdu"]
    write_file("languages/pt.toml", 'variety = "pt-BR"')
    assert transcribe_words("pt", "segundo") == ["seɡˈũdu"]


@pytest.mark.parametrize(
    "line",
    ['english_pattern = "("', 'missing_marks = [["(", "l", "ʲ"]]', 'after_by_variety.fr = "a b"'],
)
def test_invalid_pattern_is_reported(curate, line):
    write_file("languages/fr.toml", line)
    with pytest.raises(DataError, match="not a valid rule"):
        load_language("fr")


def test_frequent_words_are_not_case_folded():
    german = set(list_frequent_words(load_language("de"), 1500))
    assert {"straße", "groß", "weiß", "dass", "wasser", "müssen"} <= german
    assert not {"strasse", "gross"} & german
    assert "της" in list_frequent_words(load_language("el"), 20)


def test_listing_omits_languages_that_are_read_only_in_romanisation():
    codes = {row.code for row in languages(every=True)}
    assert {"km", "fo", "crh", "grc"} <= codes
    assert not {"yue", "ks"} & codes


def test_listing_marks_unvalidated_rules(curate):
    lines = curate("languages", "tet", "es", "is").out.splitlines()[1:]
    assert ["unvalidated" in line for line in lines] == [True, True, False]
