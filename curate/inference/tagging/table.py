"""The token table, as streamed TSV or as a DataFrame."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curate.core.arrays import Ints
from curate.inference.tagging.tagger import Tag, TaggedBatch

_OFFSET_COLUMNS = ("line", "start", "end")
TABLE_HEADER = "\t".join([*_OFFSET_COLUMNS, *Tag._fields]) + "\n"


def format_table_rows(batch: TaggedBatch) -> str:
    """Return the TSV rows of `batch`. Each distinct tag is formatted once."""
    if not batch.tags:
        return ""
    offsets = batch.line_numbers, batch.tokens.starts, batch.tokens.ends
    tags = pa.array(["\t".join(tag) + "\n" for tag in batch.tags]).take(batch.tag_ids)
    columns = [pa.array(column).cast(pa.string()) for column in offsets]
    rows = pc.binary_join_element_wise(*columns, tags, "\t")
    text: str = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_py()
    return text


def build_table(batches: Iterable[TaggedBatch]) -> pd.DataFrame:
    """Return the rows of all `batches`. A name's `loan_probability` is NaN."""
    offsets = [np.zeros((0, len(_OFFSET_COLUMNS)), np.int64)]
    tag_ids: list[Ints] = [np.zeros(0, np.int64)]
    tags: list[Tag] = []
    for batch in batches:
        tokens = batch.tokens
        offsets.append(np.column_stack([batch.line_numbers, tokens.starts, tokens.ends]))
        tag_ids.append(batch.tag_ids + len(tags))
        tags += batch.tags
    cells = pd.DataFrame(tags, columns=Tag._fields, dtype="str")
    cells["loan_probability"] = np.array([float(tag.loan_probability or "nan") for tag in tags])
    table = pd.DataFrame(np.concatenate(offsets), columns=_OFFSET_COLUMNS)
    return table.join(cells.take(np.concatenate(tag_ids)).reset_index(drop=True))
