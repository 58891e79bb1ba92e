import shutil

import pandas as pd
import pytest
from helpers import write_file

from curate import api

ROWS = 'null\tヌル\tNA\n"bus\tバス\t\ninch"\tインチ\t007\n'


@pytest.mark.parametrize("rows", [ROWS, ""])
def test_fast_reader_matches_general_reader(curate, rows):
    write_file("list.tsv", f"donor\trecipient\tmine\n{rows}")
    curate("gather", "list.tsv", "--pair", "en-ja", "-o", "pairs.tsv")
    shutil.copy("pairs.tsv", "copy.tsv")
    table = api.read_pairs("pairs.tsv")
    pd.testing.assert_frame_equal(table, api.read_pairs("copy.tsv"))
    assert len(table) == rows.count("\n")
