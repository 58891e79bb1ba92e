import json
import re

import pytest
import run
import write_tables
from harness.config import BENCHMARK_DIRECTORY, load_sections
from harness.tables import render_page
from helpers import write_file

SCRIPT = """
from harness import Row

def measure_words():
    yield Row("Language", "sw", {"Words": 1200, "Accuracy": 80.04, "Error": 5.0})

def measure_crash():
    raise RuntimeError("section crashed")

def measure_undefined():
    yield Row("Language", "sw", {"Accuracy": float("nan")})

measure_other = measure_timed = measure_words
"""
PAGE = "Before\n<!-- results:{} -->\nstale\n<!-- /results -->\nAfter\n"


@pytest.fixture
def run_toy(tmp_path, monkeypatch):
    """A function that runs a benchmark with the given configuration, and returns the status."""
    monkeypatch.setenv("CURATE_DATA", str(tmp_path))
    monkeypatch.setattr(run, "DATA", tmp_path)

    def run_benchmark(config, *arguments, name="toy"):
        write_file(tmp_path / f"{name}.py", SCRIPT)
        write_file(tmp_path / "config" / f"{name}.toml", config)
        return run.main(arguments, tmp_path)

    return run_benchmark


def test_met_floors_pass_and_figures_are_saved_with_provenance(run_toy, tmp_path):
    config = "[words]\ncost = 1\nfloors.min.sw.Accuracy = 80\nfloors.max.sw.Error = 5"
    assert run_toy(config) == 0
    result = json.loads((tmp_path / "results" / "toy.words.json").read_text("utf-8"))
    assert result["rows"][0]["figures"] == {"Words": 1200, "Accuracy": 80.04, "Error": 5.0}
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", result["provenance"]["date"])
    assert result["provenance"]["commit"] and result["provenance"]["processor"]


@pytest.mark.parametrize(
    ("floor", "message"),
    [
        ("min.sw.Accuracy = 81", "expected at least 81; got 80.04"),
        ("max.sw.Error = 4.9", "expected at most 4.9; got 5.0"),
        ("min.sw.Recall = 0", "expected at least 0; got no such figure"),
    ],
)
def test_missed_floor_fails(run_toy, capsys, floor, message):
    assert run_toy(f"[words]\ncost = 1\nfloors.{floor}") == 1
    assert message in capsys.readouterr().out


@pytest.mark.parametrize("section", ["crash", "undefined"])
def test_failed_section_does_not_stop_later_ones(run_toy, tmp_path, section):
    assert run_toy(f"[{section}]\ncost = 2\n[words]\ncost = 1", "--jobs", "1") == 1
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["toy.words.json"]


def test_sections_start_by_descending_cost_and_timing_sections_last(run_toy, capsys):
    config = "[timed]\ncost = 9\ntiming = true\n[words]\ncost = 1\n[other]\ncost = 2"
    assert run_toy(config, "--jobs", "1") == 0
    assert re.findall(r"toy\.(\w+): \d+ s", capsys.readouterr().out) == ["other", "words", "timed"]


def test_only_the_named_section_runs(run_toy):
    assert run_toy("[crash]\ncost = 1\n[words]\ncost = 1", "toy.words") == 0


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("[words]\ncost = 1", ["toy.wrods"], "unknown benchmark or section 'toy.wrods'"),
        ("[words]\ncost = 1\nflors.min.sw.Accuracy = 1", [], "unknown field `flors`"),
    ],
)
def test_misspelt_name_is_an_error(run_toy, capsys, config, arguments, message):
    with pytest.raises(SystemExit):
        run_toy(config, *arguments)
    assert message in capsys.readouterr().err


def test_quick_subset_checks_floors_and_saves_nothing(run_toy, tmp_path):
    assert run_toy("[words]\ncost = 1\nfloors.min.sw.Accuracy = 81", "--quick", name="quick") == 1
    assert not (tmp_path / "results").exists()


def test_missing_data_skips_only_the_quick_subset(run_toy, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "DATA", tmp_path / "absent")
    assert run_toy("[words]\ncost = 1", "--quick", name="quick") == 0
    assert "no benchmark data" in capsys.readouterr().out
    assert run_toy("[words]\ncost = 1") == 1


def test_tables_show_figures_missed_targets_and_unmeasured_sections(run_toy, tmp_path):
    config = """
        [words]
        cost = 1
        targets = { min.sw.Accuracy = 90, max.sw.Error = 6 }
        published = [{ table = "Language", name = "sw", figures = { Paper = 75.5 } }]
        [other]
        cost = 1
    """
    assert run_toy(config, "toy.words") == 0
    page = render_page(PAGE.format("toy"), tmp_path)
    assert "| sw | 1,200 | 80.0 | 5.00 | 75.5 |" in page
    assert "| sw: Accuracy | at least 90 | 80.0 | **missed** |" in page
    assert "| sw: Error | at most 6 | 5.00 | met |" in page
    assert "`toy.other`: not measured" in page
    assert "stale" not in page and page.startswith("Before\n") and page.endswith("\nAfter\n")
    assert render_page(page, tmp_path) == page


def test_headline_has_one_figure_per_row(run_toy, tmp_path):
    run_toy("[words]\ncost = 1\n[other]\ncost = 1", "toy.words")
    row = '[[rows]]\ntask = "T"\ndata = "D"\nmetric = "M"\nsection = "{}"\nfigure = ["sw", "{}"]\n'
    path = tmp_path / "headline.toml"
    write_file(path, row.format("toy.words", "Accuracy") + row.format("toy.other", "Accuracy"))
    page = render_page(PAGE.format("headline"), tmp_path)
    assert "| T | D | M | 80.0 |" in page and "| T | D | M | not measured |" in page
    write_file(path, row.format("toy.words", "Recall"))
    with pytest.raises(ValueError, match="has no figure"):
        render_page(PAGE.format("headline"), tmp_path)


@pytest.mark.parametrize("page", write_tables.PAGES, ids=lambda page: page.name)
def test_generated_tables_are_up_to_date(page):
    text = page.read_text("utf-8")
    assert text == render_page(text, BENCHMARK_DIRECTORY), "run benchmarks/write_tables.py"


def test_every_result_file_belongs_to_a_section():
    expected_paths = {section.result_path for section in load_sections()}
    assert set((BENCHMARK_DIRECTORY / "results").glob("*.json")) <= expected_paths


def test_every_section_has_a_function_and_a_floor():
    """Reads the scripts as text, since importing them needs the peers."""
    for section in load_sections():
        source = (BENCHMARK_DIRECTORY / f"{section.benchmark}.py").read_text("utf-8")
        assert f"def measure_{section.name}(" in source, section.full_name
        assert section.config.timing or list(section.config.floors), section.full_name
