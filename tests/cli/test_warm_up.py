"""The background warm-up of caches, and the progress lines of slow tasks."""

import subprocess
import threading
from pathlib import Path

from helpers import run_python

from curate.cli import console, warm_up
from curate.core.progress import start_task

SIGNATURE_SCRIPT = """
import gc
import pandas as pd
from curate import api
from curate.cli.warm_up import KERNEL_TASKS_BY_COMMAND
from curate.cli.warm_up_tasks import run_tasks

def count_signatures():
    from numba.core.dispatcher import Dispatcher
    dispatchers = (item for item in gc.get_objects() if issubclass(type(item), Dispatcher))
    return {item: len(item.signatures) for item in dispatchers if item.signatures}

run_tasks([task for tasks in KERNEL_TASKS_BY_COMMAND.values() for task in tasks])
warm_counts = count_signatures()
words = {"donor": ["σοφία", "θέμα", "κύμα"], "recipient": ["софия", "тема", "кума"]}
pairs = api.gather(pd.DataFrame(words), "el-kk").kept
open("el.tsv", "w", encoding="utf-8").write("σοφία\\ts o f i a\\nθέμα\\tθ e m a\\n")
api.train_ot(pairs, lexicons={"el": "el.tsv"})
api.predict(api.train_mlp(pairs).model, ["σώμα"])
api.word_align(["a b", "b c"], ["x y", "y z"], pair="el-kk")
counts = count_signatures()
print(len(warm_counts), [item for item in warm_counts if counts[item] > warm_counts[item]])
"""


def test_warm_up_compiles_the_signatures_that_real_jobs_use(curate):
    result = run_python("-c", SIGNATURE_SCRIPT)
    assert result.returncode == 0, result.stderr.decode()
    kernel_count, recompiled_kernels = result.stdout.decode().strip().split(" ", 1)
    assert int(kernel_count) > 10
    assert recompiled_kernels == "[]"


def test_background_process_ends_with_the_command_and_starts_once(curate, monkeypatch):
    processes, start_process = [], subprocess.Popen

    def record_process(*arguments, **options):
        processes.append(start_process(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", record_process)
    monkeypatch.setenv("CURATE_CACHE", str(Path("cache").absolute()))
    for thread_count, expected_count in (("1", 0), ("2", 1), ("2", 1)):
        monkeypatch.setenv("CURATE_THREADS", thread_count)
        with warm_up.warm_up_caches([["compile_ot_kernels"]]):
            assert len(processes) == expected_count
    assert processes[0].returncode is not None


def test_slow_task_prints_its_progress_without_a_terminal(monkeypatch):
    messages, has_printed = [], threading.Event()

    def record_message(message):
        messages.append(message)
        has_printed.set()

    monkeypatch.setattr(console, "_PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(console, "print_message", record_message)
    with console.enable_console_output(), start_task("Indexing"):
        assert has_printed.wait(30)
    assert messages == ["Indexing…"]
