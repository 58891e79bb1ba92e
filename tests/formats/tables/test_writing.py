import pandas as pd
from hypothesis import given, strategies as st

from curate.formats.tables.reader import to_single_line
from curate.formats.tables.writer import format_tsv


@given(st.lists(st.tuples(st.text('aカ"\t\r\n\x85\u2028\u200c', max_size=4), st.floats(0, 1))))
def test_each_row_is_written_as_one_line(rows):
    table = pd.DataFrame(rows, columns=["word", "score"]).astype({"word": str, "score": float})
    # Slicing and concatenation give Arrow arrays with offsets and with several chunks.
    header, *lines, end = format_tsv(pd.concat([table[:1], table[1:]])).split("\n")
    cells = [line.split("\t") for line in lines]
    assert (header, end) == ("word\tscore", "")
    assert [(word, float(score)) for word, score in cells] == [
        (to_single_line(word), score) for word, score in rows
    ]
