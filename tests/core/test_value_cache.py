import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from curate.core.arrays import Ints
from curate.core.progress import log
from curate.core.value_cache import memoize_value


def fail_to_compute():
    pytest.fail("the value should be read from the cache")


def test_arrays_matrices_and_tables_keep_their_values_and_types(tmp_path):
    arrays = [np.array([[0, 300]]), np.array([-1], np.int32), np.zeros(0, np.float32)]
    matrix = csr_array(np.eye(2, 3, dtype=np.float32))
    table = pd.DataFrame({"key": ["a", "ö"], "score": [0.5, np.nan], "flag": [True, False]}, [4, 2])
    path, value_type = tmp_path / "value", tuple[list[Ints], csr_array, pd.DataFrame]
    memoize_value(path, value_type, lambda: (arrays, matrix, table))
    read_arrays, read_matrix, read_table = memoize_value(path, value_type, fail_to_compute)
    for actual, expected in zip(read_arrays, arrays, strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)
    np.testing.assert_array_equal(read_matrix.toarray(), matrix.toarray(), strict=True)
    pd.testing.assert_frame_equal(read_table, table)


def test_warnings_are_logged_again(tmp_path, caplog):
    memoize_value(tmp_path / "value", type(None), lambda: log.warning("skipped %d%%", 3))
    memoize_value(tmp_path / "value", type(None), fail_to_compute)
    assert caplog.messages == ["skipped 3%"] * 2


def test_corrupt_or_unwritable_cache_is_recomputed(tmp_path):
    path = tmp_path / "value"
    memoize_value(path, str, lambda: "first")
    path.write_bytes(path.read_bytes().replace(b"first", b"other"))
    assert memoize_value(path, str, lambda: "second") == "second"
    assert memoize_value(path / "below-a-file", str, lambda: "third") == "third"
