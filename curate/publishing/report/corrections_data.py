"""The corrections embedded in the page. `CorrectionsFile` in script/rows.js declares the type.

Notes and user-defined columns may hold personal data, so they are never embedded.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence

from curate.core.progress import log
from curate.datasets.review.corrections import Correction
from curate.datasets.review.reader import MISSING_VALUE_MARKERS, read_correction_lines
from curate.datasets.review.side_files import UpstreamSteps
from curate.datasets.review.word_corrections import merge_word_lines
from curate.errors import format_option
from curate.formats.tables.schema import load_schema_fields
from curate.pronunciation.resources import Resources


def read_page_corrections(upstream: UpstreamSteps, resources: Resources) -> list[Correction] | None:
    """Read the given corrections, else those that made the table. None if there is no file."""
    source = (
        upstream.find_corrections_file() if resources.corrections is None else resources.corrections
    )
    if source is None and any(step.options.get("corrections") for step in upstream.steps):
        log.warning(
            "The table's corrections file has moved or changed. Pass it as %s, or the page will "
            "save only its new decisions",
            format_option("corrections"),
        )
    return None if source is None else read_correction_lines(source, verbatim=True)


def build_corrections_data(
    pair_lines: Iterable[Mapping[str, str]], file_lines: Sequence[Correction] | None
) -> dict[str, object]:
    """Embed the merged `pair_lines`, and those of `file_lines` that name only a word."""
    lines = [*pair_lines, *(line.cells for line in merge_word_lines(file_lines or ()).values())]
    columns = list(load_schema_fields("corrections"))
    public_lines, checksums, has_user_columns = [], [], False
    for cells in lines:
        # The data card names the judges of a sample.
        private_columns = ["note"] if "sample" in cells else ["note", "judge"]
        public_lines.append(
            {name: cells[name] for name in columns if name in cells and name not in private_columns}
        )
        checksums.append(
            {name: _compute_checksum(cells[name]) for name in private_columns if name in cells}
        )
        has_user_columns |= not cells.keys() <= set(columns)
    return {
        "isGiven": file_lines is not None,
        "columns": columns,
        "missingValues": MISSING_VALUE_MARKERS,
        "lines": public_lines,
        "privateChecksums": checksums,
        "hasUserColumns": has_user_columns,
    }


def _compute_checksum(text: str) -> int:
    """Return the high half of Adler-32: it detects an edit, and is too short to reveal `text`."""
    return zlib.adler32(text.encode()) >> 16
