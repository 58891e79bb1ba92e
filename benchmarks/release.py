"""Wall time beside release 0.2.0, whose checkout `CURATE_RELEASE` names.

A cold command starts with empty caches, kernels included, and fetches from a local mirror.
"""

import json
import sys
from contextlib import chdir
from pathlib import Path

import speed_inputs
from common import DATA, create_cold_cache_env, get_release_env, measure_command, run_curate
from data_files import read_tsv, write_lines, write_tsv
from harness import Row
from transliteration_data import read_split

CURRENT, RELEASE = "curate", "0.2.0"
CORRECTION_COUNT = 10
PREDICT_LOOP_SCRIPT = """
import sys, time
from curate import api
words = open(sys.argv[2], encoding="utf-8").read().splitlines()
start = time.perf_counter()
for word in words:
    api.predict(sys.argv[1], word)
print(time.perf_counter() - start)
"""


class Version:
    """A version of curate with its own working directory and initially empty caches."""

    def __init__(self, name):
        self.directory = Path(name).absolute()
        self.directory.mkdir(exist_ok=True)
        self.env = create_cold_cache_env() | {"CURATE_MIRROR": str(DATA)}
        self.env |= get_release_env() if name == RELEASE else {}

    def run(self, *arguments):
        with chdir(self.directory):
            return run_curate(*arguments, env=self.env)

    def clear_data_cache(self):
        self.env["CURATE_CACHE"] = create_cold_cache_env()["CURATE_CACHE"]


def create_versions():
    return Version(CURRENT), Version(RELEASE)


def build_time_row(name, measurement, baseline_seconds):
    figures = {
        "Seconds": measurement.seconds,
        "Baseline, seconds": baseline_seconds,
        "Speed-up": baseline_seconds / measurement.seconds,
        "Peak MB": round(measurement.megabytes),
    }
    return Row("Time", name, figures)


def build_accuracy_row(name, accuracy, release_accuracy):
    figures = {CURRENT: accuracy, RELEASE: release_accuracy, "Gain": accuracy - release_accuracy}
    return Row("Accuracy", name, figures)


def compare_times(name, versions, *arguments):
    measurement, baseline = (version.run(*arguments) for version in versions)
    return build_time_row(name, measurement, baseline.seconds)


def compare_ot_training(pair, versions, *options):
    """Train both versions on the current version's mined table, after a `run` filled the caches."""
    table = versions[0].directory / "processed" / pair / "pairs.tsv"
    command = "train", "ot", table, "--kind", "loan", *options, "-o", "ot.model"
    yield compare_times(f"`train ot`, mined {pair}", versions, *command)
    command = "evaluate", "ot.model", table, "--kind", "loan", "--json"
    accuracies = [json.loads(version.run(*command).stdout)["accuracy"] for version in versions]
    yield build_accuracy_row(f"Donors of held-out {pair} loans", *accuracies)


def time_review(recipe, version, corrections, cold_seconds):
    """Time a second `run` with `corrections`. The baseline is the same version's cold run."""
    path = Path(write_tsv(corrections.head(CORRECTION_COUNT), "corrections.tsv")).absolute()
    measurement = version.run("run", recipe, "--corrections", path)
    return build_time_row(f"`run {recipe}` after a review", measurement, cold_seconds)


def measure_arabic_swahili():
    versions = current, _ = create_versions()
    yield (cold := compare_times("`run ar-sw`, cold", versions, "run", "ar-sw"))
    lexicon = "--lexicon", "ar=raw/wiktionary/wiktionary.ar.tar.gz"
    yield from compare_ot_training("ar-sw", versions, *lexicon)
    loans = read_tsv(current.directory / "processed" / "ar-sw" / "ar-sw.tsv")
    corrections = loans[["donor", "recipient"]].sample(frac=1, random_state=0)
    corrections["decision"] = ["reject" if k % 2 else "accept" for k in range(len(loans))]
    yield time_review("ar-sw", current, corrections, cold.figures["Seconds"])


def measure_tagalog_and_turkish():
    """Release 0.2.0 has no `run tr`, so the baseline of that is its `run es-tl`."""
    versions = create_versions()
    yield (row := compare_times("`run es-tl`, cold", versions, "run", "es-tl"))
    yield from compare_ot_training("es-tl", versions)
    current = Version("turkish")
    cold = current.run("run", "tr")
    yield build_time_row("`run tr`, cold", cold, row.figures["Baseline, seconds"])
    origins = read_tsv(current.directory / "processed" / "tr" / "origins.tsv")
    loans = origins[origins["loan_probability"].replace("", "0").astype(float) >= 0.5]
    corrections = loans[["word"]].sample(frac=1, random_state=0).set_axis(["recipient"], axis=1)
    yield time_review("tr", current, corrections.assign(origin="native"), cold.seconds)


def measure_english_japanese():
    versions = create_versions()
    yield compare_times("`run en-ja`, cold", versions, "run", "en-ja")
    directory = Path("processed", "en-ja")
    for kind in ("words", "names"):
        paths = (version.directory / directory / f"scores-{kind}.json" for version in versions)
        accuracies = [json.loads(path.read_bytes())["accuracy"] for path in paths]
        yield build_accuracy_row(f"Held-out en-ja {kind}", *accuracies)
    words = read_split("en-ja", "dev")["english"].drop_duplicates().tolist()
    figures = {}
    # The release's rate is constant, so it gets fewer words.
    for version, name, word_count in zip(versions, (CURRENT, RELEASE), (1_000, 100), strict=True):
        model, path = version.directory / directory / "mlp.model", "words.txt"
        write_lines(words[:word_count], path)
        run = measure_command(
            sys.executable, "-c", PREDICT_LOOP_SCRIPT, model, path, env=version.env
        )
        figures[name] = 1000 * float(run.stdout) / len(words[:word_count])
    figures["Speed-up"] = figures[RELEASE] / figures[CURRENT]
    yield Row("Milliseconds per call", "One-word `api.predict` in a new process", figures)


def measure_small_table():
    """The donors are scored on the other loans of the same list."""
    wold = read_tsv("borrowing/wold-sw-dev.tsv").query("label == 'arabic' and donor_arabic != ''")
    pairs = wold.assign(donor=wold["donor_arabic"].str.split().str[0], recipient=wold["word"])
    pairs = pairs[["donor", "recipient"]].sample(frac=1, random_state=0)
    for name, rows in (("train.tsv", pairs[:40]), ("test.tsv", pairs[40:])):
        run_curate("gather", write_tsv(rows, "list.tsv"), "--pair", "ar-sw", "-o", name)
    versions, command = create_versions(), ("train", "ot", "../train.tsv", "-o", "ot.model")
    yield compare_times("`train ot`, 40 ar-sw pairs, cold", versions, *command)
    runs = [version.run("evaluate", "ot.model", "../test.tsv", "--json") for version in versions]
    accuracies = [json.loads(run.stdout)["accuracy"] for run in runs]
    yield build_accuracy_row("Donors of WOLD's loans, after 40 pairs", *accuracies)


def measure_detect():
    """The kernels are compiled, and the data cache is empty: each dictionary is read anew."""
    versions = create_versions()
    for version in versions:
        with chdir(version.directory):
            version.run(*speed_inputs.prepare_short_list())
    for name, prepare in (
        ("20,000 words, one donor", speed_inputs.prepare_long_list),
        ("2,500 words, six donors", speed_inputs.prepare_six_donors),
        ("250 words in 50 varieties", speed_inputs.prepare_varieties),
    ):
        for version in versions:
            version.clear_data_cache()
            with chdir(version.directory):
                arguments = prepare()
        yield compare_times(f"`detect`, {name}", versions, *arguments)


def measure_mining():
    command, *arguments = speed_inputs.prepare_large_bitext()
    arguments = [item.absolute() if isinstance(item, Path) else item for item in arguments]
    yield compare_times(
        "`mine-bitext`, 5.4 million lines, cold", create_versions(), command, *arguments
    )
