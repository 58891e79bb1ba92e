import re
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer
from helpers import EN_JA, read_tsv_column, write_file, write_pair_list

from curate import __version__, api
from curate.cli.app import app
from curate.phonology.languages import Language

ROOT = Path(__file__).resolve().parents[1]
DOCS_DIRECTORY = ROOT / "docs"
MANUAL_PAGES = sorted(DOCS_DIRECTORY.rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL_PAGES]


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def test_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, namespace = extract_code_blocks(DOCS_DIRECTORY / "guides/python.md", "python"), {}
    for example in examples:
        exec(example, namespace)
    assert len(namespace["answers"]) >= 2


@pytest.mark.skipif(not find_spec("mypy"), reason="mypy is not installed (dependency group: lint)")
def test_python_examples_pass_mypy(tmp_path):
    """Runs in the project root, to use the project's mypy configuration and cache."""
    paths = [
        write_file(tmp_path / f"example_{page.stem.replace('-', '_')}.py", "\n".join(examples))
        for page in PAGES
        if (examples := extract_code_blocks(page, "python"))
    ]
    result = subprocess.run(
        [sys.executable, "-m", "mypy", *paths],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert re.search(r"^Success|checked \d+ source file", result.stdout, re.M), result
    # Errors inside the package belong to its own mypy run.
    assert re.findall(r"^.*example_\w+\.py:\d+: error.*", result.stdout, re.M) == []


def test_every_language_key_is_documented():
    text = (DOCS_DIRECTORY / "guides/languages.md").read_text("utf-8")
    keys = Language.__struct_fields__[1:]
    assert [key for key in keys if not re.search(rf"`\[?{key}\]?`", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_links_in_the_docs_exist(page):
    lines = "\n".join(extract_code_blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"^(?:uv run )?curate ([^#|>\n]*)", lines, re.M):
        command, words = typer.main.get_command(app), line.split()
        while hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        flags = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= flags | {"--help"}, line
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        path = (page.parent / target).resolve()
        assert path.exists(), target
        # The site contains only docs/.
        assert page not in MANUAL_PAGES or path.is_relative_to(DOCS_DIRECTORY), target


def test_generated_reference_is_up_to_date():
    pages = runpy.run_path(str(ROOT / "tools" / "write_reference.py"))["render_pages"]()
    assert len(pages) == 2
    for path, expected in pages.items():
        assert path.read_text("utf-8") == expected, "run `python tools/write_reference.py`"


def test_help_lists_every_command_under_one_job(curate):
    sections = re.findall(r"^([A-Z][a-z ]+):\n((?:  .*\n)+)", curate("--help").out, re.M)
    names_by_job = {job: re.findall(r"^  (\w\S*)", body, re.M) for job, body in sections}
    assert "tag" in names_by_job["Find word origins"]
    help_names = [name for names in names_by_job.values() for name in names]
    assert sorted(help_names) == sorted(typer.main.get_command(app).commands)


def test_site_navigation_lists_every_page():
    navigation_pages = re.findall(r'"([\w/-]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    assert sorted(DOCS_DIRECTORY / name for name in navigation_pages) == MANUAL_PAGES


def test_citation_has_the_current_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_example_recipe_runs(curate):
    pairs = "".join(f"{donor},{loan}\n" for donor, loan in EN_JA)
    write_file("my-list.csv", f"English,Katakana\n{pairs}")
    write_file("my-words.tsv", "brisbane\tb ɹ ɪ z b ə n\n")
    curate(
        "run",
        write_file(
            "mine.toml", extract_code_blocks(DOCS_DIRECTORY / "guides/recipes.md", "toml")[0]
        ),
    )
    assert read_tsv_column("processed/mine/examples.tsv", "word") == ["Brisbane"]


def test_example_language_and_constraints_work(curate):
    write_file(
        "languages/tr.toml", extract_code_blocks(DOCS_DIRECTORY / "guides/languages.md", "toml")[0]
    )
    write_file("mine.toml", extract_code_blocks(DOCS_DIRECTORY / "guides/grammars.md", "toml")[0])
    loans = write_pair_list("list.tsv", [("كِتَاب", "kitaplar"), ("قَلَم", "kalem")])
    curate("gather", loans, "--pair", "ar-tr", "-o", "pairs.tsv")
    curate("align", "pairs.tsv", "-o", "aligned.tsv")
    assert read_tsv_column("aligned.tsv", "suffix") == ["l a ɾ", ""]
    write_file("ar.tsv", "كتاب\tk i t aː b\n")
    write_file("tr.tsv", "kalem\tk a l e m\n")
    lexicons = ("--lexicon", "ar=ar.tsv", "--lexicon", "tr=tr.tsv")
    curate("train", "ot", "pairs.tsv", *lexicons, "--constraints", "mine.toml", "-o", "ot.model")
    assert {"*TI", "DEP-o"} <= set(api.load_model("ot.model").weights)
