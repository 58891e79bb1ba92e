"""Streaming writer for the outputs of `word-align`."""

import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from curate.cli.console import print_message
from curate.core.progress import format_count
from curate.datasets.provenance.job import Job
from curate.errors import DataError, format_option
from curate.formats.bitext.corpora import Bitext
from curate.formats.tables.manifest import get_sidecar_path
from curate.formats.tables.writer import write_table
from curate.word_alignment.word_align import AlignedLines, build_skipped_table

_MAX_DISPLAYED_LOCATIONS = 3


def write_links(
    job: Job, bitext: Bitext, shards: Iterable[AlignedLines], aligner_path: Path | None
) -> None:
    """Write each shard's links as it arrives, then save the aligner if `aligner_path` is set."""
    statistics: dict[str, Any] = {}

    def write_shards(path: Path | None) -> None:
        skipped, counts, aligner = [np.zeros((0, 3), int)], Counter[str](), None
        with ExitStack() as stack:
            links_stream = stack.enter_context(_open_for_writing(path)) if path else sys.stdout
            tokens_stream = None
            for shard in shards:
                links_stream.write("\n".join([*shard.links, ""]))
                if path and shard.tokens:
                    tokens_stream = tokens_stream or stack.enter_context(
                        _open_for_writing(Path(f"{path}.tokens"))
                    )
                    tokens_stream.write("\n".join([*shard.tokens, ""]))
                skipped.append(shard.skipped)
                counts.update(lines=len(shard.links), duplicate=shard.duplicate_count)
                aligner = shard.aligner
        table = build_skipped_table(np.concatenate(skipped), [bitext])
        duplicates = format_count(counts["duplicate"], "duplicate")
        print_message(f"{counts['lines']:,} lines, including {duplicates}")
        statistics.update(counts, skipped=report_skipped_lines(table))
        if path:
            write_table(table, get_sidecar_path(path, "rejected"))
        if aligner_path:
            if aligner is None:
                raise DataError(f"{format_option('save')}: the input has no lines to train on")
            aligner.save(aligner_path)

    if job.output:
        job.save(write_shards, facts=statistics)
    else:
        write_shards(None)


def report_skipped_lines(skipped: pd.DataFrame) -> dict[str, int]:
    """Print a summary of the lines that were not aligned, and return their counts by reason."""
    counts = {}
    for reason, locations in skipped.groupby("reason")["place"]:
        ellipsis = ", …" if len(locations) > _MAX_DISPLAYED_LOCATIONS else ""
        examples = ", ".join(locations[:_MAX_DISPLAYED_LOCATIONS])
        print_message(
            f"Skipped {format_count(len(locations), 'line')} ({reason}): {examples}{ellipsis}"
        )
        counts[str(reason).partition(":")[0]] = len(locations)
    return counts


def _open_for_writing(path: Path) -> Any:
    return path.open("w", encoding="utf-8", newline="")
