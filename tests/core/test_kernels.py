"""Tests of the kernel compilation cache. Each run uses a new process."""

from pathlib import Path

import pytest
from helpers import EN_JA, run_python, write_file, write_pair_list

KERNEL_IMPORT = "from curate.core.kernels import kernel\n"
SCRIPT = "import sys, outer; print(outer.twice(3), 'scipy.linalg' in sys.modules)"


@pytest.fixture
def run_kernel(curate):
    write_file("inner.py", KERNEL_IMPORT + "@kernel\ndef step(x): return x + 1\n")
    write_file(
        "outer.py",
        KERNEL_IMPORT + "from inner import step\n@kernel\ndef twice(x): return step(step(x))\n",
    )

    def run_script(**variables):
        """Return the kernel's result and whether it was compiled, both as strings."""
        result = run_python("-B", "-c", SCRIPT, **variables)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode().split()

    return run_script


def test_recompiles_only_after_source_change_or_cache_corruption(run_kernel):
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["5", "True"]
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["5", "False"]
    write_file("inner.py", KERNEL_IMPORT + "@kernel\ndef step(x): return x + 2\n")
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["7", "True"]
    for file in Path("kept").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:20])
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["7", "True"]
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["7", "False"]


def test_ignores_stale_code_after_interrupted_save(run_kernel):
    run_kernel(NUMBA_CACHE_DIR="kept")
    (code,) = Path("kept").rglob("*.nbc")
    stale_code = code.read_bytes()
    write_file("outer.py", Path("outer.py").read_text().replace("step(step(x))", "step(x)"))
    run_kernel(NUMBA_CACHE_DIR="kept")
    code.write_bytes(stale_code)
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["4", "True"]


def test_runs_without_writable_cache_directory(run_kernel):
    # A file in place of the directory blocks writes even for root.
    blocked = str(write_file("__pycache__", "").absolute())
    directories = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), blocked)
    assert run_kernel(**directories) == run_kernel(**directories) == ["5", "True"]


def test_transitive_dependency_change_invalidates_cache(run_kernel):
    write_file("amounts.py", "STEP = 1\n")
    write_file(
        "deepest.py",
        KERNEL_IMPORT + "from amounts import STEP\n@kernel\ndef add(x): return x + STEP\n",
    )
    write_file(
        "inner.py", KERNEL_IMPORT + "import deepest\n@kernel\ndef step(x): return deepest.add(x)\n"
    )
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["5", "True"]
    write_file("deepest.py", Path("deepest.py").read_text().replace("+ STEP", "+ 2 * STEP"))
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["7", "True"]
    write_file("amounts.py", "STEP = 10\n")
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["43", "True"]


def test_runs_uncached_if_numba_private_api_changes(run_kernel):
    patch_source = (
        "from numba.core import caching, ccallback, cpu, dispatcher\n"
        "from numba.np.ufunc import ufuncbuilder\n"
        "del caching.FunctionCache, cpu.CPUTargetOptions.__mro__[1].no_cfunc_wrapper\n"
    )
    write_file("outer.py", patch_source + Path("outer.py").read_text())
    assert run_kernel(NUMBA_CACHE_DIR="kept") == ["5", "True"]
    assert not list(Path().rglob("*.nbc"))


def test_fresh_and_cached_kernels_train_identical_models(curate):
    write_pair_list("list.tsv", EN_JA)
    curate("gather", "list.tsv", "--pair", "en-ja", "-o", "pairs.tsv")
    for name in ("fresh", "cached"):
        command = ("-m", "curate", "train", "mlp", "pairs.tsv", "-o", name)
        result = run_python(*command, NUMBA_CACHE_DIR="kept")
        assert result.returncode == 0, result.stderr.decode()
    assert Path("fresh").read_bytes() == Path("cached").read_bytes()
