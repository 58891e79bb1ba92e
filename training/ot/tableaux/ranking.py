"""MaxEnt weights and strict rankings for a list of tableaux."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from curate.core.arrays import Bools, Floats, compute_offsets
from curate.errors import DataError, UsageError, format_option
from curate.training import scoring
from curate.training.ot.learn import maxent
from curate.training.ot.tableaux.tableau import Tableau

# As in maxent.ot.
_MAX_WEIGHT = 100.0
_MAX_REPORTED_CONFLICTS = 3

PriorParameter = float | Sequence[float] | None


def fit_weighted_grammar(
    training_tableaux: Sequence[Tableau],
    test_tableaux: Sequence[Tableau],
    mu: PriorParameter,
    sigma: PriorParameter,
) -> dict[str, Any]:
    names = _get_constraint_names(training_tableaux, test_tableaux)
    if sigma is None and mu is not None:
        raise UsageError(f"{format_option('mu')} requires {format_option('sigma')}")
    mean, deviation = (
        _broadcast_parameter("mu", mu, 0.0, names),
        _broadcast_parameter("sigma", sigma, np.inf, names),
    )
    if not (np.isfinite(mean).all() and (deviation > 0).all()):
        raise UsageError(
            f"{format_option('mu')} must be finite and {format_option('sigma')} must be positive; "
            f"got {mu} and {sigma}"
        )
    bounds = np.zeros(len(names)), np.full(len(names), _MAX_WEIGHT)
    batch, test_batch = _build_batch(training_tableaux), _build_batch(test_tableaux)
    weights = maxent.fit_weights(batch, maxent.WeightPrior(mean, deviation, *bounds))
    loss, _ = maxent.compute_negative_log_likelihood(batch.violations @ weights, batch)
    probabilities = np.exp(
        maxent.compute_log_probabilities(test_batch.violations @ weights, test_batch.starts)
    )
    return {
        "weights": dict(zip(names, weights.round(6).tolist(), strict=True)),
        "log_likelihood": round(-loss, 6),
        **_summarise_predictions(test_tableaux, np.split(probabilities, test_batch.starts[1:-1])),
    }


def fit_strict_grammar(
    training_tableaux: Sequence[Tableau], test_tableaux: Sequence[Tableau]
) -> dict[str, Any]:
    """Find a strict ranking under which each tableau's most frequent candidate wins."""
    names = _get_constraint_names(training_tableaux, test_tableaux)
    observed = [tableau for tableau in training_tableaux if any(tableau.frequencies)]
    for tableau in observed:
        _check_winner_is_distinct(tableau)
    preferences = np.vstack(list(map(_compute_preferences, observed)))
    strata, unexplained = demote_constraints(preferences)
    if unexplained.any():
        inputs = [tableau.input for tableau in observed for _ in tableau.candidates]
        conflicts = list(dict.fromkeys(inputs[row] for row in np.flatnonzero(unexplained)))
        conflict_list = ", ".join(conflicts[:_MAX_REPORTED_CONFLICTS])
        raise DataError(
            f"no strict ranking picks every winner; see the tableaux for {conflict_list}"
        )
    order = [column for stratum in strata for column in stratum]
    winner_masks = [find_winners(tableau.violations[:, order]) for tableau in test_tableaux]
    return {
        "ranking": [[names[column] for column in stratum] for stratum in strata],
        **_summarise_predictions(test_tableaux, [mask / mask.sum() for mask in winner_masks]),
    }


def demote_constraints(preferences: Floats) -> tuple[list[list[int]], Bools]:
    """Run Recursive Constraint Demotion. Return the strata and a mask of the unexplained rows.

    Each row of `preferences` is a winner-loser pair. A positive value means that the constraint
    prefers the winner, and a negative value the loser.
    """
    unranked = np.ones(preferences.shape[1], bool)
    unexplained = np.count_nonzero(preferences, axis=1) > 0
    strata: list[list[int]] = []
    while (stratum := unranked & (preferences[unexplained] >= 0).all(axis=0)).any():
        strata.append(np.flatnonzero(stratum).tolist())
        unranked &= ~stratum
        unexplained &= ~(preferences[:, stratum] > 0).any(axis=1)
    return strata, unexplained


def find_winners(violations: Floats) -> Bools:
    """Return a mask of the optimal candidates, where each column dominates the next."""
    profiles = violations.tolist()
    best = min(profiles)
    return np.array([profile == best for profile in profiles])


def _compute_preferences(tableau: Tableau) -> Floats:
    preferences: Floats = tableau.violations - tableau.violations[np.argmax(tableau.frequencies)]
    return preferences


def _check_winner_is_distinct(tableau: Tableau) -> None:
    is_loser = np.less(tableau.frequencies, max(tableau.frequencies))
    for row in np.flatnonzero(is_loser & ~_compute_preferences(tableau).any(axis=1)):
        winner = tableau.candidates[np.argmax(tableau.frequencies)]
        raise DataError(
            f"no strict ranking picks every winner: in the tableau for {tableau.input}, the winner "
            f"{winner} and the loser {tableau.candidates[row]} have the same violations"
        )


def _get_constraint_names(
    training_tableaux: Sequence[Tableau], test_tableaux: Sequence[Tableau]
) -> list[str]:
    if not any(any(tableau.frequencies) for tableau in training_tableaux):
        raise DataError("at least one candidate must have a frequency above 0")
    if any(
        tableau.constraints != training_tableaux[0].constraints
        for tableau in [*training_tableaux, *test_tableaux]
    ):
        raise DataError("all tableaux must have the same constraints, in the same order")
    return training_tableaux[0].constraints


def _broadcast_parameter(
    option: str, value: PriorParameter, default: float, names: list[str]
) -> Floats:
    values = np.atleast_1d(np.array(default if value is None else value, float))
    if len(values) not in (1, len(names)):
        raise UsageError(
            f"{format_option(option)} takes one number, or one for each of {len(names)} "
            f"constraints; got {len(values)}"
        )
    return np.broadcast_to(values, len(names))


def _build_batch(tableaux: Sequence[Tableau]) -> maxent.TableauBatch:
    observed = np.concatenate([tableau.frequencies for tableau in tableaux])
    return maxent.TableauBatch(
        violations=np.vstack([tableau.violations for tableau in tableaux]),
        starts=compute_offsets([len(tableau.candidates) for tableau in tableaux]),
        observed=observed,
        costs=np.zeros(len(observed)),
    )


def _summarise_predictions(
    tableaux: Sequence[Tableau], predicted: Sequence[Floats]
) -> dict[str, Any]:
    """Return predictions, and how often the likeliest candidate has the highest frequency."""
    rows, credits = [], []
    for tableau, probabilities in zip(tableaux, predicted, strict=True):
        records = list(
            zip(tableau.candidates, tableau.frequencies, probabilities.tolist(), strict=True)
        )
        rows += [
            {
                "input": tableau.input,
                "candidate": candidate,
                "frequency": frequency,
                "probability": round(probability, 6),
            }
            for candidate, frequency, probability in records
        ]
        if max_frequency := max(tableau.frequencies):
            order = np.argsort(-probabilities).tolist()
            ranked = [(tableau.candidates[k], -float(probabilities[k])) for k in order]
            references = {
                candidate for candidate, frequency, _ in records if frequency == max_frequency
            }
            credits.append(scoring.compute_credit(ranked, references))
    return {"accuracy": scoring.compute_mean_percent(credits), "predictions": rows}
