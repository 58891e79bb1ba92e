"""The saved origin model of a synthetic Swahili list, through lookup, explain and translate-oov."""

import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import parse_tsv_rows, read_tsv_rows, run_python, write_file
from toy_dictionaries import generate_glosses
from toy_loans import LEXICON, NATIVE, PAIRS

from curate import api
from curate.errors import UsageError

GLOSSES = generate_glosses(len(PAIRS) + len(NATIVE))
LOANS = [(loan, gloss) for (_, loan), gloss in zip(PAIRS, GLOSSES, strict=False)]
LISTED = [*LOANS[:100], *zip(NATIVE[5:], GLOSSES[len(PAIRS) :], strict=False)]
UNLISTED = [pair for pair in PAIRS[100:130] if pair[1] not in dict(LISTED)]
LOAN, LOAN_GLOSS = LOANS[0]


@pytest.fixture(scope="module", autouse=True)
def disable_lemmatiser():
    """simplemma's Swahili list takes seconds to load."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("curate.borrowing.lemmatiser.has_lemmatiser", lambda _: False)
        yield


@pytest.fixture(scope="module")
def donor_path(tmp_path_factory):
    rows = [(word, LEXICON[word], gloss) for (word, _), gloss in zip(PAIRS, GLOSSES, strict=False)]
    path = tmp_path_factory.mktemp("origins") / "ar.tsv"
    pd.DataFrame(rows, columns=["word", "ipa", "gloss"]).to_csv(path, sep="\t", index=False)
    return path


def save_model(donor_path, name):
    rows = [(*row, "") for row in LISTED] + [("paa", "roof", "native"), ("paa", "gazelle", "ar")]
    words = pd.DataFrame(rows, columns=["word", "gloss", "origin"]).assign(speaker="Mwanaisha")
    path = donor_path.with_name(name)
    # With English glosses, the installed English words would be loaded as a further donor.
    options = {"language": "sw", "gloss_language": "sw", "donors": {"ar": donor_path}}
    return path, api.detect(words, save=path, **options)


@pytest.fixture(scope="module")
def saved(donor_path):
    return save_model(donor_path, "sw.model")


@pytest.fixture
def model(saved):
    return saved[0]


def test_listed_loans_have_the_origin_tables_values(saved):
    path, table = saved
    loans = table[table["loan_probability"] >= 0.5].drop_duplicates("word")[:80]
    columns = ["word", "loan_probability", "donor_lang", "donor", "donor_gloss", "route"]
    assert len(loans) == 80
    assert (
        api.lookup(path, loans["word"])[columns].values.tolist() == loans[columns].values.tolist()
    )


def test_model_is_deterministic_and_omits_user_columns(model, donor_path):
    assert save_model(donor_path, "copy.model")[0].read_bytes() == model.read_bytes()
    assert b"Mwanaisha" not in model.read_bytes()


def test_native_word_has_no_donor(model):
    rows = api.lookup(model, [NATIVE[10], NATIVE[0]])
    assert rows[["verdict", "donor_lang", "donor"]].values.tolist() == [["native", "", ""]] * 2


def test_case_and_affixes_resolve_to_the_headword(model):
    rows = api.lookup(model, [LOAN.upper(), f"wali{LOAN}"])
    assert rows[["lemma", "resolved_by"]].values.tolist() == [[LOAN, "headword"], [LOAN, "affixes"]]


def test_gloss_selects_a_homograph(model):
    rows = api.lookup(model, [("paa", "a gazelle"), ("paa", "the roof")])
    assert rows["verdict"].tolist() == ["loan", "native"]


def test_unlisted_loans_get_their_etyma(model):
    donors, words = zip(*UNLISTED, strict=True)
    queries = [*words, *((word, dict(LOANS)[word]) for word in words)]
    rows = api.lookup(model, queries)
    assert set(rows["resolved_by"]) == {""}
    is_correct = rows["donor"] == [*donors, *donors]
    assert is_correct[: len(words)].mean() > 0.7
    assert is_correct[len(words) :].mean() > 0.9


def test_resolve_words_scores_unlisted_words_by_their_letters(model):
    listed, loan, native = api.load_model(model).resolve_words([LOAN, UNLISTED[0][1], NATIVE[0]])
    assert (listed.lemma, listed.donor) == (LOAN, PAIRS[0][0])
    assert (loan.row, loan.donor_lang, native.row) == (-1, "ar", -1)
    assert native.loan_probability < 0.5 < loan.loan_probability


def test_command_prints_a_row_for_every_word(curate, model):
    write_file("words.txt", f"{LOAN}\n12%\n{LOAN}\n")
    rows = parse_tsv_rows(curate("lookup", model, "--input", "words.txt").out)
    assert [row["verdict"] for row in rows] == ["loan", "", "loan"]
    assert "unreadable" in rows[1]["reason"]


def test_listed_word_imports_no_heavy_library(model):
    code = (
        "import sys; from curate.cli.app import app; "
        f"app(['lookup', {str(model)!r}, {LOAN!r}], standalone_mode=False); "
        "sys.exit(' '.join({'pandas', 'numba', 'scipy'} & set(sys.modules)) or 0)"
    )
    result = run_python("-c", code)
    assert result.returncode == 0, result.stderr
    assert LOAN_GLOSS.encode() in result.stdout


@pytest.mark.parametrize(("donor", "word"), [PAIRS[0], UNLISTED[0]])
def test_explain_lists_competing_origins(model, donor, word):
    heading, _, header, best, *others = api.explain(model, word).splitlines()
    assert heading.startswith(f"{word}: loan")
    assert "etymon match" in header
    assert best.startswith("ar ")
    assert donor in best
    assert any(line.startswith("native") for line in others)


def test_translate_oov_translates_listed_and_unlisted_loans(model):
    words = [f"wali{LOAN}", UNLISTED[0][1], NATIVE[10]]
    kept, rejected = api.translate_oov([" ".join(words)], model, threshold=0.1)
    assert kept["translation"].tolist() == [LOAN_GLOSS, dict(LOANS)[words[1]]]
    assert rejected["reason"].tolist() == ["probably native"]


def test_translate_oov_prefers_the_users_translations(model):
    translations = {PAIRS[0][0]: {"ledger": 1.0}}
    kept, _ = api.translate_oov([LOAN], model, translations=translations, threshold=0.1)
    assert kept["translation"].tolist() == ["ledger"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: api.predict(model, "bus"), "got an origin model"),
        (lambda model: api.lookup(model, ["a", "b"], gloss="c"), "exactly one word; got 2"),
        (lambda model: api.explain(model, LOAN, format="html"), "require an OT model"),
        (lambda model: api.translate_oov([LOAN], [model, model]), "no other model"),
    ],
)
def test_invalid_usage_is_rejected(model, call, message):
    with pytest.raises(UsageError, match=message):
        call(model)


def test_recipe_saves_the_model_with_its_outputs_and_restores_it(curate, donor_path):
    entry = {"word": "kitabu", "lang_code": "sw", "pos": "noun", "senses": [{"glosses": ["book"]}]}
    write_file("sw.jsonl", json.dumps(entry | {"forms": [{"form": "vitabu", "tags": ["plural"]}]}))
    step = 'command = "detect"\nwordlist = "sw.jsonl"\nsave = "o.model"\noutput = "o.tsv"\n'
    write_file(
        "mine.toml", f"[[steps]]\n{step}gloss-language = 'sw'\ndonor = ['ar={donor_path}']\n"
    )
    path = Path("work/processed/mine/o.model")
    for _ in range(2):
        path.unlink(missing_ok=True)
        curate("run", "mine.toml", "--workdir", "work")
        curate("lookup", path, "vitabu", "-o", "rows.tsv")
        (row,) = read_tsv_rows("rows.tsv")
        assert (row["lemma"], row["resolved_by"]) == ("kitabu", "form")
