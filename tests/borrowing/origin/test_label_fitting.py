import numpy as np
from scipy.special import softmax

from curate.borrowing.origin.label_fitting import fit_score_adjustment


def test_labels_selected_by_their_scores_do_not_raise_an_origin_among_other_words():
    """The labelled words have low scores for origin 1, but it is as frequent among them."""
    probabilities = np.array([[0.9, 0.1]] * 200 + [[0.6, 0.4]] * 800)
    allowed = np.ones((1000, 2), bool)
    allowed[:132, 1] = allowed[132:200, 0] = False
    scores = np.log(probabilities)
    adjustment = fit_score_adjustment(
        scores, allowed, np.ones(1000, bool), np.zeros((1000, 2, 1)), np.ones((1000, 1))
    )
    assert 0.3 < softmax(scores + adjustment, axis=1)[0, 1] < 0.36


def test_a_few_corrected_errors_do_not_reverse_other_predictions():
    scores = np.log(np.array([[0.7, 0.3]] * 1000))
    allowed = np.ones((1000, 2), bool)
    allowed[:12, 0] = False
    adjustment = fit_score_adjustment(
        scores, allowed, np.ones(1000, bool), np.zeros((1000, 2, 1)), np.ones((1000, 1))
    )
    assert 0.3 < softmax(scores + adjustment, axis=1)[-1, 1] < 0.35
