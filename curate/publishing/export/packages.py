"""Directory formats: a Frictionless Data Package, and a Hugging Face data set."""

import json
from pathlib import Path

import pandas as pd

from curate.core.atomic import compute_checksum
from curate.formats.tables.schema import get_schema_path
from curate.publishing.export.card import resolve_dataset_licence, write_card
from curate.publishing.export.csv_writer import write_csv
from curate.publishing.export.dataset import ExportDataset
from curate.publishing.export.licences import UNKNOWN, LicenceTerms
from curate.publishing.export.tables import save_parquet

_HUB_SPLITS = {"train": "train", "dev": "validation", "test": "test", "": "unassigned"}
# The Hub rejects licences outside this list, in which the GPL has no -only or -or-later suffix.
_HUB_LICENCES = """
    unknown cc0-1.0 mit bsd-2-clause bsd-3-clause apache-2.0 mpl-2.0 gpl-2.0 gpl-3.0
    cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0
    cc-by-nc-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0"""


def write_datapackage(dataset: ExportDataset, output_directory: Path) -> None:
    names, terms = list(map(str, dataset.table.columns)), resolve_dataset_licence(dataset)
    csv_path = output_directory / f"{dataset.schema}.csv"
    write_csv(csv_path, names, dataset.get_text_rows(*names))
    resource = {
        "name": dataset.schema,
        "path": csv_path.name,
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "bytes": csv_path.stat().st_size,
        "hash": f"sha256:{compute_checksum(csv_path)}",
        "dialect": {
            "delimiter": ",",
            "quoteChar": '"',
            "doubleQuote": True,
            "header": True,
            "skipInitialSpace": True,
        },
        "schema": _build_table_schema(dataset.table, dataset.schema),
    }
    package: dict[str, object] = {
        "name": dataset.identifier,
        "title": dataset.name,
        "profile": "tabular-data-package",
        "licenses": [_build_licence_descriptor(terms)],
        "sources": [
            {"title": source.name} | ({"path": source.url} if source.url else {})
            for source in dataset.manifest.sources
        ],
        "resources": [resource],
    }
    if dataset.publication.authors:
        authors = dataset.publication.authors
        package["contributors"] = [{"title": name, "role": "author"} for name in authors]
    if dataset.publication.citation:
        package["citation"] = dataset.publication.citation
    text = json.dumps(package, ensure_ascii=False, indent=2)
    (output_directory / "datapackage.json").write_bytes(f"{text}\n".encode())
    usage = f'frictionless.Package("datapackage.json").get_resource("{dataset.schema}").read_rows()'
    write_card(dataset, output_directory, terms, usage)


def _build_table_schema(table: pd.DataFrame, schema_name: str) -> dict[str, object]:
    schema = json.loads(get_schema_path(schema_name).read_bytes())
    schema_fields = {field["name"]: field for field in schema["fields"]}
    columns = [schema_fields.get(name, {"name": str(name), "type": "string"}) for name in table]
    return {**schema, "fields": columns}


def _build_licence_descriptor(terms: LicenceTerms) -> dict[str, str]:
    if terms.url:
        return {"name": terms.licence, "path": terms.url}
    name = "notspecified" if terms.licence == UNKNOWN else "other"
    return {"name": name, "title": f"{terms.licence}; see README.md"}


def write_hf(dataset: ExportDataset, output_directory: Path) -> None:
    terms, splits = (
        resolve_dataset_licence(dataset),
        pd.Series(dataset.get_column_text("split"), dtype=str),
    )
    rows_by_split = {
        hub_split: dataset.table[(splits == split).to_numpy()]
        for split, hub_split in _HUB_SPLITS.items()
    }
    rows_by_split = {hub_split: rows for hub_split, rows in rows_by_split.items() if len(rows)}
    if not splits.any():
        rows_by_split = {"train": dataset.table}
    (output_directory / "data").mkdir()
    for name, rows in rows_by_split.items():
        save_parquet(rows, output_directory / "data" / f"{name}.parquet")
    licence = terms.licence.lower().removesuffix("-only").removesuffix("-or-later")
    files = [{"split": name, "path": f"data/{name}.parquet"} for name in rows_by_split]
    # `datasets` caches a local directory by its name and this configuration, not by its content.
    config = {
        "config_name": "default",
        "description": f"SHA-256 {compute_checksum(output_directory / 'data')}",
    }
    front_matter = {
        "license": licence if licence in _HUB_LICENCES.split() else "other",
        "language": dataset.language_codes,
        "pretty_name": dataset.name,
        "tags": ["loanwords", "phonology"],
        "configs": [config | {"data_files": files}],
    }
    # JSON is valid YAML, and its quotes stop the language code "no" from parsing as false.
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front_matter.items()
    ]
    usage = 'datasets.load_dataset("path/to/this/folder")'
    write_card(
        dataset, output_directory, terms, usage, front_matter=f"---\n{''.join(lines)}---\n\n"
    )
