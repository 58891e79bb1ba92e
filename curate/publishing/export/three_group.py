"""Blair & Ingram's training items: one for each input segment, as TSV or as NumPy arrays."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from curate.core.arrays import Floats, Ints, Numbering, pack
from curate.formats.tables.pairs import SIDES
from curate.phonology.features import FEATURES, compute_feature_values
from curate.phonology.segments import EMPTY, GROUPS
from curate.publishing.export.dataset import ExportDataset

_WINDOW = ("before_2", "before_1", "segment", "after_1", "after_2")
_FEATURE_NAMES = [f"{slot}_{feature}" for slot in _WINDOW for feature in FEATURES]
_PAIR_COLUMNS = (*SIDES, "split")


class _TrainingItems(NamedTuple):
    """`window` has shape (items, 5) and indexes `segments`; index 0 is the padding."""

    pair: Ints
    position: Ints
    window: Ints
    segments: list[str]
    features: Floats


def write_three_group(dataset: ExportDataset, path: Path) -> None:
    save = _write_arrays if path.suffix.lower() == ".npz" else _write_table
    save(dataset, _build_items(dataset), path)


def _build_items(dataset: ExportDataset) -> _TrainingItems:
    segments = Numbering([EMPTY])
    words = pack([cell.split() for cell in dataset.get_column_text("donor_segments")], segments)
    pair = words.row_indices
    # Two padding cells between words keep each window within one word.
    window_starts = np.arange(len(pair)) + 2 * pair
    padded = np.zeros(len(pair) + 2 * len(words.lengths) + len(_WINDOW), np.int32)
    padded[window_starts + 2] = words.values
    values = [[0.0] * len(FEATURES), *map(compute_feature_values, list(segments)[1:])]
    return _TrainingItems(
        pair,
        np.arange(len(pair)) - words.starts[pair],
        sliding_window_view(padded, len(_WINDOW))[window_starts],
        list(segments),
        np.array(values, np.float32),
    )


def _get_targets(dataset: ExportDataset, group: str) -> list[str]:
    return " ".join(dataset.get_column_text(group)).split()


def _write_table(dataset: ExportDataset, items: _TrainingItems, path: Path) -> None:
    header = ["pair", *_PAIR_COLUMNS, "position", *_WINDOW, *GROUPS, *_FEATURE_NAMES]
    words = list(map("\t".join, dataset.get_text_rows(*_PAIR_COLUMNS)))
    features = ["\t".join(f"{value:.3g}" for value in row) for row in items.features]
    targets = zip(*(_get_targets(dataset, group) for group in GROUPS), strict=True)
    rows = zip(items.pair.tolist(), items.position.tolist(), items.window, targets, strict=True)
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("\t".join(header) + "\n")
        for pair, position, ids, target in rows:
            window = ids.tolist()
            segments = [items.segments[segment_id] for segment_id in window]
            cells = [*segments, *target, *(features[segment_id] for segment_id in window)]
            stream.write("\t".join([str(pair), words[pair], str(position), *cells]) + "\n")


def _write_arrays(dataset: ExportDataset, items: _TrainingItems, path: Path) -> None:
    arrays: dict[str, Any] = {
        "features": items.features[items.window].reshape(-1, len(_FEATURE_NAMES)),
        "feature_names": np.array(_FEATURE_NAMES),
        "window": np.array(items.segments)[items.window],
        "pair": items.pair,
        "position": items.position,
    }
    for group in GROUPS:
        labels, ids = np.unique(np.array(_get_targets(dataset, group), str), return_inverse=True)
        arrays |= {group: ids.astype(np.int32), f"{group}_labels": labels}
    arrays |= {name: np.array(dataset.get_column_text(name), str) for name in _PAIR_COLUMNS}
    with path.open("wb") as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)
