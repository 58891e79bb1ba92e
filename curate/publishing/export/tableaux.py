"""Tableaux for OTSoft and maxent.ot, and whole grammars for Praat."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from curate.core.arrays import Floats, Ints, Numbering
from curate.core.progress import log
from curate.publishing.export.dataset import ExportDataset
from curate.training.ot.tableaux.tableau import Tableau

# Tableaux are edited as spreadsheets, and the oldest formats are limited to 256 columns.
MAX_CONSTRAINT_COUNT = 200
# Praat requires integer violation counts, so gradient violations are scaled by this factor.
_GRADIENT_SCALE = 1_000
_RESIDUAL_CONSTRAINT = "REST"


def write_otsoft(dataset: ExportDataset, path: Path) -> None:
    stacked = _StackedTableaux(dataset.tableaux, dataset.weights)
    rows = iter(_format_violation_rows(stacked.violations, "\t", zero_text=""))
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(("\t".join(["", "", "", *stacked.names]) + "\n") * 2)
        for name, tableau in _assign_unique_names(dataset.tableaux):
            for row, candidate in enumerate(tableau.candidates):
                frequency = tableau.frequencies[row]
                stream.write(f"{'' if row else name}\t{candidate}\t{frequency:g}\t{next(rows)}\n")


def write_praat(dataset: ExportDataset, path: Path) -> None:
    """Write a Praat grammar. One extra constraint sums the omitted ones, to preserve winners."""
    stacked = _StackedTableaux(dataset.tableaux, dataset.weights)
    names, weights, violations = stacked.names, stacked.weights, stacked.violations
    if stacked.residual_costs.any():
        names, weights = [*names, _RESIDUAL_CONSTRAINT], np.append(weights, 1.0)
        violations = np.column_stack([violations, stacked.residual_costs])
    is_gradient = (np.abs(violations - violations.round()) > 1e-6).any(axis=0)
    scales = np.where(is_gradient, _GRADIENT_SCALE, 1)
    if is_gradient.any():
        gradient = ", ".join(names[column] for column in np.flatnonzero(is_gradient))
        log.info("Violations are in thousandths, as Praat has no fractions: %s", gradient)
    rows = iter(_format_violation_rows((violations * scales).round(), " ", zero_text="0"))
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write('File type = "ooTextFile"\nObject class = "OTGrammar 2"\n\n')
        stream.write(f"<MaximumEntropy>\n0 ! leak\n{len(names)} constraints\n")
        for number, (name, weight) in enumerate(zip(names, weights / scales, strict=True), 1):
            stream.write(
                f"constraint [{number}]: {_quote_praat_string(name)} {weight:.9g} {weight:.9g} 1\n"
            )
        stream.write(f"\n0 fixed rankings\n\n{len(dataset.tableaux)} tableaus\n")
        for number, (name, tableau) in enumerate(_assign_unique_names(dataset.tableaux), 1):
            stream.write(
                f"input [{number}]: {_quote_praat_string(name)} {len(tableau.candidates)}\n"
            )
            for row, candidate in enumerate(tableau.candidates, 1):
                stream.write(
                    f"   candidate [{row}]: {_quote_praat_string(candidate)} {next(rows)}\n"
                )


class _StackedTableaux:
    """The concatenated tableaux, restricted to the constraints that best separate candidates.

    `residual_costs` is each candidate's cost under the omitted constraints, minus the minimum of
    that cost in its tableau.
    """

    def __init__(self, tableaux: Sequence[Tableau], weights: Mapping[str, float]) -> None:
        numbering = Numbering(sorted(weights, key=lambda name: (-weights[name], name)))
        all_weights = np.array([weights[name] for name in numbering])
        columns = [
            np.array([numbering[name] for name in item.constraints], int) for item in tableaux
        ]
        kept_ids = _select_constraints(tableaux, columns, all_weights)
        output_columns = np.full(len(numbering), -1)
        output_columns[kept_ids] = np.arange(len(kept_ids))
        self.names = np.array(list(numbering), object)[kept_ids].tolist()
        self.weights = all_weights[kept_ids]
        self.violations = np.zeros((sum(len(item.candidates) for item in tableaux), len(kept_ids)))
        self.residual_costs = np.zeros(len(self.violations))
        start = 0
        for tableau, constraint_ids in zip(tableaux, columns, strict=True):
            rows, is_kept = (
                slice(start, start + len(tableau.candidates)),
                output_columns[constraint_ids] >= 0,
            )
            self.violations[rows, output_columns[constraint_ids[is_kept]]] = tableau.violations[
                :, is_kept
            ]
            residual_costs = tableau.violations[:, ~is_kept] @ all_weights[constraint_ids[~is_kept]]
            self.residual_costs[rows] = (residual_costs - residual_costs.min()).round(6)
            start = rows.stop


def _select_constraints(
    tableaux: Sequence[Tableau], columns: Sequence[Ints], weights: Floats
) -> Ints:
    """Return up to `MAX_CONSTRAINT_COUNT` violated constraints, by weighted violation range."""
    weighted_ranges, is_violated = np.zeros(len(weights)), np.zeros(len(weights), bool)
    for tableau, constraint_ids in zip(tableaux, columns, strict=True):
        weighted_ranges[constraint_ids] += np.ptp(tableau.violations, axis=0) * np.abs(
            weights[constraint_ids]
        )
        is_violated[constraint_ids] = True
    violated = np.flatnonzero(is_violated) if is_violated.any() else np.arange(len(weights))
    if np.count_nonzero(weighted_ranges) > MAX_CONSTRAINT_COUNT:
        log.info(
            "Of %s constraints that set candidates apart, the %d that do so most are written. "
            "`train ot --preset small` gives a grammar that fits whole",
            f"{np.count_nonzero(weighted_ranges):,}",
            MAX_CONSTRAINT_COUNT,
        )
    return np.sort(
        violated[np.argsort(-weighted_ranges[violated], kind="stable")[:MAX_CONSTRAINT_COUNT]]
    )


def _format_violation_rows(violations: Floats, separator: str, zero_text: str) -> list[str]:
    """Format each row. The matrix is sparse, so each distinct value is formatted only once."""
    nonzero_indices = np.nonzero(violations)
    values, value_indices = np.unique(violations[nonzero_indices], return_inverse=True)
    cells = np.full(violations.shape, zero_text, object)
    cells[nonzero_indices] = np.array([f"{value:.7g}" for value in values.tolist()], object)[
        value_indices
    ]
    return list(map(separator.join, cells.tolist()))


def _assign_unique_names(tableaux: Sequence[Tableau]) -> Iterator[tuple[str, Tableau]]:
    """Yield each tableau with a unique name, because readers merge tableaux of equal name."""
    name_counts: Counter[str] = Counter()
    for tableau in tableaux:
        name_counts[tableau.input] += 1
        count = name_counts[tableau.input]
        yield f"{tableau.input} ({count})" if count > 1 else tableau.input, tableau


def _quote_praat_string(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
