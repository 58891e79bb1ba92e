"""Single-file exports of the pair table: TSV, Parquet and JSON Lines."""

from pathlib import Path

import msgspec
import pandas as pd

from curate.formats.tables.writer import write_table
from curate.publishing.export.dataset import ExportDataset


def write_tsv(dataset: ExportDataset, path: Path) -> None:
    write_table(dataset.table, path)


def write_parquet(dataset: ExportDataset, path: Path) -> None:
    save_parquet(dataset.table, path)


def save_parquet(table: pd.DataFrame, path: Path) -> None:
    table = table.reset_index(drop=True)
    table.attrs = {}  # pandas would write attrs, including the input path, to the file
    table.to_parquet(path, index=False)


def write_jsonl(dataset: ExportDataset, path: Path) -> None:
    names = list(map(str, dataset.table.columns))
    encoder = msgspec.json.Encoder(enc_hook=str)
    with path.open("wb") as stream:
        for row in zip(*to_python_columns(dataset.table), strict=True):
            stream.write(encoder.encode(dict(zip(names, row, strict=True))) + b"\n")


def to_python_columns(table: pd.DataFrame) -> list[list[object]]:
    """Return each column as a list of Python values, with None for a missing value."""
    return [cells.astype(object).where(cells.notna(), None).tolist() for _, cells in table.items()]
