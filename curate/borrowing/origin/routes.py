"""Resolving the origin of an etymon in its own language, which gives a loan's route.

The borrower is the earliest language of a route so far, and a source is a language that it may have
borrowed the word from. A loan is so like its etymon that its matches stand for the etymon's.
"""

import numpy as np
from scipy.special import softmax

from curate.borrowing.origin.contacts import get_contacts
from curate.borrowing.origin.features import FIRST_DONOR, OriginProblem, compute_contact_levels
from curate.borrowing.origin.network import Features, ScoringNetwork
from curate.core.arrays import Bools, Floats, Ints

_MAX_ROUTE_LENGTH = 3
# The minimum probability of all the earlier languages of a route, given the immediate donor.
_MIN_ROUTE_PROBABILITY = 0.55
_MIN_MATCH_PROBABILITY = 0.3
_COPIED_FEATURES = (
    *("match", "match_log_odds", "form_per_segment", "class_similarity"),
    *("form_evidence", "meaning_evidence", "etymon_evidence"),
)


def get_source_mask(problem: OriginProblem, matches: Floats, borrowers: Ints) -> Bools:
    """Mark the named donors that match a word and are contacts of its borrower.

    The result and `matches`, the probabilities of a match, have shape (words, donors).
    """
    codes = [donor.code for donor in problem.donors]
    is_contact = compute_contact_levels(problem.contacts, codes, codes) > 0
    is_named = np.array([donor.is_named for donor in problem.donors])
    mask: Bools = is_contact[borrowers] & is_named & (matches >= _MIN_MATCH_PROBABILITY)
    return mask


def build_route_features(
    problem: OriginProblem, features: Features, words: Ints, borrowers: Ints
) -> dict[str, Floats]:
    """Describe each donor as the source of `words[i]` in the donor with index `borrowers[i]`.

    The arrays have shape (words, donors). `features` are those of the last origin network.
    """
    codes = [donor.code for donor in problem.donors]
    rows = [
        get_contacts(problem.contacts, code)
        for code in (problem.words.vocabulary.language.code, *codes)
    ]
    all_shares = np.array([[row.estimate_share(code) for code in codes] for row in rows])
    # shares[i, j] is the share of the loans of donor i that are from donor j.
    recipient_shares, shares = all_shares[0], all_shares[1:]
    is_other = 1 - np.eye(len(codes))
    route_features = {name: features[name][words, FIRST_DONOR:] for name in _COPIED_FEATURES}
    matches = route_features["match"] * is_other[borrowers]
    matched_shares = matches * shares[borrowers]
    return route_features | {
        "share": shares[borrowers],
        "log_share": np.log(shares[borrowers]),
        "matched_share": matched_shares,
        "rival_matched_share": matched_shares.sum(axis=1, keepdims=True) - matched_shares,
        # A match is symmetric. This is the prior probability that the source is the lender.
        "direction": (shares / (shares + shares.T))[borrowers],
        # The source may itself have borrowed the word from a third language.
        "third_language_share": (matches[:, None, :] * (shares * is_other)).max(axis=2),
        # The recipient would have borrowed the word directly from a source that it prefers.
        "direct_share": recipient_shares / (recipient_shares + recipient_shares[borrowers, None]),
    }


def find_routes(
    problem: OriginProblem, features: Features, donors: Ints, network: ScoringNetwork
) -> list[list[int]]:
    """Return each word's donor indices, earliest first. `donors` has the last, or -1 for none.

    The sources compete with the alternative, with score 0, that the etymon is native or from any
    other language. The best is added while the route has `_MIN_ROUTE_PROBABILITY`.
    """
    routes = [[donor] if donor >= 0 else [] for donor in donors.tolist()]
    words = np.flatnonzero(donors >= 0)
    route_probabilities = np.ones(len(words))
    for _ in range(_MAX_ROUTE_LENGTH - 1):
        if not len(words):
            break
        partial_routes = np.array([routes[word] for word in words.tolist()])
        borrowers = partial_routes[:, 0]
        route_features = build_route_features(problem, features, words, borrowers)
        is_possible = get_source_mask(problem, route_features["match"], borrowers)
        np.put_along_axis(is_possible, partial_routes, False, axis=1)
        scores = np.where(is_possible, network.score(route_features), -np.inf)
        probabilities = softmax(np.pad(scores, ((0, 0), (1, 0))), axis=1)[:, 1:]
        route_probabilities = route_probabilities * probabilities.max(axis=1)
        is_extended = route_probabilities >= _MIN_ROUTE_PROBABILITY
        words, route_probabilities = words[is_extended], route_probabilities[is_extended]
        sources = probabilities[is_extended].argmax(axis=1)
        for word, source in zip(words.tolist(), sources.tolist(), strict=True):
            routes[word].insert(0, source)
    return routes
