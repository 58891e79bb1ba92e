"""A spreadsheet in which every word is text, even `=1+1` and `#N/A`."""

import io
import re
import zipfile
from datetime import datetime
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from curate.core import limits
from curate.errors import DataError
from curate.publishing.export.dataset import ExportDataset
from curate.publishing.export.tables import to_python_columns

_MAX_ROW_COUNT, _MAX_CELL_LENGTH = limits.MAX_SHEET_ROWS - 1, 32_767
# Characters invalid in XML are written as _x0001_, so literal text of that form is escaped too.
_ESCAPE_PATTERN = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FIXED_DATE = datetime(1980, 1, 1)


def write_xlsx(dataset: ExportDataset, path: Path) -> None:
    table = dataset.table
    if len(table) > _MAX_ROW_COUNT:
        raise DataError(
            f"xlsx allows at most {_MAX_ROW_COUNT:,} rows; got {len(table):,}. Filter the pairs"
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(dataset.schema)
    names, columns = list(map(str, table.columns)), to_python_columns(table)
    for number, (name, values) in enumerate(zip(names, columns, strict=True), 1):
        max_length = max(len(str(value)) for value in [name, *values])
        if max_length > _MAX_CELL_LENGTH:
            raise DataError(
                f"xlsx allows at most {_MAX_CELL_LENGTH:,} characters per cell; "
                f"got {max_length:,} in column {name}"
            )
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = min(max_length + 4, 32)
    sheet.freeze_panes = "C2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(names))}{len(table) + 1}"
    header = [_build_text_cell(sheet, name) for name in names]
    for cell in header:
        cell.font = Font(bold=True)
    try:
        sheet.append(header)
        for row in zip(*columns, strict=True):
            sheet.append([_build_cell(sheet, value) for value in row])
        _save_workbook(workbook, path)
    except Exception as error:  # openpyxl writes a temporary file through lxml, if installed
        if not str(error).startswith("IO_"):
            raise
        raise DataError(f"{gettempdir()}: a temporary file cannot be written ({error})") from error


def _build_cell(sheet: Any, value: object) -> object:
    if not isinstance(value, str):
        return value
    is_safe_text = value[:1].isalpha() and not _ESCAPE_PATTERN.search(value)
    return value if is_safe_text else _build_text_cell(sheet, value) if value else None


def _build_text_cell(sheet: Any, text: str) -> Any:
    """Return a cell with the text number format, so that it remains text when edited."""
    cell = WriteOnlyCell(sheet, _ESCAPE_PATTERN.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
    cell.data_type, cell.number_format = "s", "@"
    return cell


def _save_workbook(workbook: Workbook, path: Path) -> None:
    """Save with fixed timestamps, so that the same table produces the same bytes."""
    workbook.properties.creator = "curate"
    workbook.properties.created = workbook.properties.modified = _FIXED_DATE
    buffer = io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(buffer, "w")).save()
    with zipfile.ZipFile(buffer) as timestamped_archive, zipfile.ZipFile(path, "w") as archive:
        for name in timestamped_archive.namelist():
            archive.writestr(
                zipfile.ZipInfo(name), timestamped_archive.read(name), zipfile.ZIP_DEFLATED
            )
