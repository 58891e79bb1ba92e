"""Metrics shared by all models. Tied answers share credit; an unanswered word scores 0."""

from collections.abc import Container, Mapping, Sequence
from math import comb
from typing import Any

import numpy as np

from curate import __version__
from curate.core.arrays import Floats

_TIE_TOLERANCE = 1e-6
_RESAMPLE_COUNT = 2_000


def compute_credit(
    ranked: Sequence[tuple[str, float]], references: Container[str], top: int = 1
) -> float:
    """Return the probability that a reference is in the first `top`, with random tie-breaking.

    `ranked` holds (answer, cost) in ascending order of cost, including all ties at rank `top`.
    """
    if not ranked:
        return 0.0
    _, cutoff_cost = ranked[min(top, len(ranked)) - 1]
    hits_above_cutoff = [
        answer in references for answer, cost in ranked if cost < cutoff_cost - _TIE_TOLERANCE
    ]
    hits_at_cutoff = [
        answer in references for answer, cost in ranked if abs(cost - cutoff_cost) <= _TIE_TOLERANCE
    ]
    if any(hits_above_cutoff):
        return 1.0
    slot_count = min(top - len(hits_above_cutoff), len(hits_at_cutoff))
    return 1 - comb(len(hits_at_cutoff) - sum(hits_at_cutoff), slot_count) / comb(
        len(hits_at_cutoff), slot_count
    )


def compute_mean_percent(values: Sequence[float] | Floats) -> float:
    return round(100 * float(np.mean(values)), 2) if len(values) else 0.0


def compute_accuracies(
    top1_credits: Sequence[float] | Floats, top5_credits: Sequence[float] | Floats, seed: int = 0
) -> dict[str, Any]:
    """Return the metrics common to all evaluations, from per-word top-1 and top-5 credits."""
    return {
        "words": len(top1_credits),
        "accuracy": compute_mean_percent(top1_credits),
        "accuracy_interval": list(compute_bootstrap_interval(top1_credits, seed)),
        "top5_accuracy": compute_mean_percent(top5_credits),
    }


def compute_bootstrap_interval(
    credits: Sequence[float] | Floats, seed: int = 0
) -> tuple[float, float]:
    """The 95% bootstrap interval of the accuracy, in percent."""
    low, high = np.percentile(_compute_bootstrap_means(credits, seed), [2.5, 97.5])
    return round(100 * float(low), 2), round(100 * float(high), 2)


def compute_paired_p_value(
    first_credits: Sequence[float] | Floats, second_credits: Sequence[float] | Floats, seed: int = 0
) -> float:
    """Two-sided paired bootstrap test of two models' credits on the same words."""
    differences = np.subtract(first_credits, second_credits)
    observed = differences.mean()
    is_as_extreme = (
        np.abs(_compute_bootstrap_means(differences, seed) - observed) >= abs(observed) - 1e-12
    )
    return round((int(is_as_extreme.sum()) + 1) / (_RESAMPLE_COUNT + 1), 4)


def format_signature(settings: Mapping[str, object]) -> str:
    """Format the `settings` that a score depends on as one citable line."""
    return "|".join(
        f"{name}:{value}" for name, value in {**settings, "curate": __version__}.items()
    )


def _compute_bootstrap_means(values: Sequence[float] | Floats, seed: int) -> Floats:
    # Credits have few distinct values, so each resample is one multinomial draw over them.
    distinct, counts = np.unique(values, return_counts=True)
    resample_counts = np.random.default_rng(seed).multinomial(
        len(values), counts / len(values), _RESAMPLE_COUNT
    )
    means: Floats = resample_counts @ distinct / len(values)
    return means
