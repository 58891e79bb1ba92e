"""Running the origin model on one recipient language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.borrowing.origin.candidates import DonorCandidates
from curate.borrowing.origin.estimator import OriginEstimator
from curate.borrowing.origin.etyma import rank_etyma, score_candidates
from curate.borrowing.origin.features import FIRST_DONOR, UNLISTED, OriginProblem
from curate.borrowing.origin.labels import OriginLabel, build_allowed_origins, list_frequent_donors
from curate.borrowing.origin.network import Features
from curate.borrowing.origin.weights import load_weights
from curate.core.arrays import Floats
from curate.core.progress import start_task


class OriginAnalysis(NamedTuple):
    """The model's result. Columns of `probabilities` are the origins of `features`.

    `etyma` has each donor's candidate table as `rank_etyma` returns it.
    """

    problem: OriginProblem
    probabilities: Floats
    features: Features
    etyma: list[pd.DataFrame]

    @property
    def reported_probabilities(self) -> Floats:
        """`probabilities`, with those of donors that are not named moved to `UNLISTED`."""
        donors = self.problem.donors
        columns = [FIRST_DONOR + i for i, donor in enumerate(donors) if not donor.is_named]
        probabilities = self.probabilities.copy()
        probabilities[:, UNLISTED] += probabilities[:, columns].sum(axis=1)
        probabilities[:, columns] = 0
        return probabilities


def analyse_origins(
    problem: OriginProblem, labels: Sequence[OriginLabel] | None, seed: int
) -> OriginAnalysis:
    """Estimate each word's origin. A language that `labels` often name becomes a donor too.

    The donors of `problem` must be results of `score_candidates`.
    """
    allowed = None
    if labels is not None:
        labelled_codes = list_frequent_donors(labels)
        donors = [
            donor._replace(is_named=donor.is_named or donor.code in labelled_codes)
            for donor in problem.donors
        ]
        no_candidates = pd.DataFrame({"word": np.zeros(0, int)})
        new_codes = [code for code in labelled_codes if code not in [d.code for d in donors]]
        donors += [score_candidates(DonorCandidates(code, no_candidates)) for code in new_codes]
        problem = problem._replace(donors=donors)
        allowed = build_allowed_origins(labels, [donor.code for donor in donors])
    weights = load_weights()
    with start_task("Estimating origins"):
        estimator = OriginEstimator(problem, allowed, seed)
        estimator.run(weights.rounds)
        etyma = list(map(rank_etyma, problem.donors))
    return OriginAnalysis(problem, estimator.probabilities, estimator.features, etyma)
