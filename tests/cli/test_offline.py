"""Only `fetch`, and commands with --scheduler, use the network."""

import json

from helpers import EN_JA, run_python, write_file, write_pair_list
from toy_bitext import write_corpus

from curate.cli.app import COMMANDS_BY_JOB

# Runs each command line, and exits before the first socket operation takes place.
SOCKET_AUDIT_SCRIPT = """
import json, os, sys
def handle_audit_event(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("network:", event, arguments, file=sys.stderr, flush=True)
        os._exit(99)
    # onnxruntime's telemetry is native code, invisible to audit hooks. It reads this on import.
    if event == "import" and arguments[0] == "onnxruntime":
        print("telemetry off:", os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(handle_audit_event)
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from curate.cli import run_command
for line in json.loads(sys.argv[1]):
    assert run_command(line.split()) == 0, line
"""
COMMANDS = [
    "gather list.tsv --pair en-ja -o pairs.tsv",
    "pronounce pairs.tsv -o pronounced.tsv",
    "align pronounced.tsv -o aligned.tsv",
    "split aligned.tsv -o split.tsv",
    "validate split.tsv",
    "adaptations split.tsv -o adaptations.tsv",
    "train mlp split.tsv --preset paper -o mlp.model",
    "predict mlp.model bus",
    "explain mlp.model bus",
    "evaluate mlp.model split.tsv",
    "export split.tsv --format cldf -o dataset",
    "report split.tsv --model mlp.model -o report.html",
    "lexicon ar --words arabic.txt",
    "languages",
    "word-align t.sw t.ar",
    "mine-bitext t.sw t.ar --pair ar-sw -o mined.tsv",
    "detect swahili.tsv --language sw --donor ar=arabic.tsv -o detected.tsv --save sw.model",
    "lookup sw.model kitabu",
    "tag sw.model t.sw -o tagged.tsv",
    "summarize detected.tsv --by semantic_field",
    "gather loans.tsv --pair ar-sw -o loans-pairs.tsv",
    "train ot loans-pairs.tsv --lexicon ar=lexicon.tsv --lexicon sw=sounds.tsv -o ot.model",
    "donors ot.model kitabu",
    "translate-oov t.sw --model ot.model --known arabic.txt --translations ar-en.tsv",
    "run small.toml",
]


def test_only_fetch_uses_network(curate, tmp_path):
    all_commands = {name for names in COMMANDS_BY_JOB.values() for name in names}
    assert {line.split()[0] for line in COMMANDS} == all_commands - {"fetch"}
    write_pair_list("list.tsv", EN_JA)
    write_pair_list("loans.tsv", [("كتاب", "kitabu"), ("قلم", "kalamu")])
    write_corpus("t", ["sw", "ar"])
    write_file("arabic.txt", "مستنقعاتهما\n")
    write_file("arabic.tsv", "word\tgloss\nكتاب\tbook\nقلم\tpen\n")
    write_file("swahili.tsv", "word\tgloss\nkitabu\tbook\nkalamu\tpen\nmtoto\tchild\n")
    write_file("lexicon.tsv", "word\tipa\nكتاب\tk i t aː b\nقلم\tq a l a m\n")
    write_file("sounds.tsv", "word\tipa\nkitabu\tk i t a b u\nkalamu\tk a l a m u\n")
    write_file("ar-en.tsv", "ar\ten\nكتاب\tbook\n")
    write_file("small.toml", 'steps = [{ command = "validate", path = "split.tsv" }]')
    process = run_python("-c", SOCKET_AUDIT_SCRIPT, json.dumps(COMMANDS))
    assert process.returncode == 0, process.stderr.decode()
    assert b"telemetry off: 1" in process.stdout


def test_audit_hook_detects_socket_use(curate):
    process = run_python(
        "-c", SOCKET_AUDIT_SCRIPT, json.dumps(["fetch ntrex --mirror http://127.0.0.1:9"])
    )
    assert process.returncode == 99
