"""Fast reader for pair tables that are unmodified since a stage wrote them.

Recipes reread their tables at every step, and this is ten times as fast as the lenient reader.
"""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from curate.core.atomic import compute_checksum
from curate.formats.tables.manifest import read_manifest
from curate.formats.tables.schema import load_schema_fields

# Arrow cannot read a line that is longer than its block.
_BLOCK_BYTES = 1 << 24


def is_unmodified_output(path: Path) -> bool:
    """Return whether `path` has a stage's kept or rejected rows, with the manifest's checksum."""
    output = path.with_name(path.name.replace(".rejected.tsv", ".tsv"))
    manifest = read_manifest(output) if path.suffix == ".tsv" and path.is_file() else None
    stages = {field.stage for field in load_schema_fields("pairs").values()}
    return (
        manifest is not None
        and manifest.command in stages
        and manifest.outputs.get(path.name) == compute_checksum(path)
    )


def read_unmodified_output(path: Path) -> pd.DataFrame:
    with path.open("rb") as stream:
        names = stream.readline().decode().removesuffix("\n").split("\t")
        stream.seek(0)
        table: pd.DataFrame = csv.read_csv(
            stream,
            csv.ReadOptions(block_size=_BLOCK_BYTES),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).to_pandas()
    table.index = pd.Index(range(2, len(table) + 2), dtype=int)
    return table
