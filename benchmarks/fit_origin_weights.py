"""Fit the origin model's networks, and write curate/borrowing/origin/weights.json.

Usage: python benchmarks/fit_origin_weights.py [--routes-only]

It also writes benchmarks/origin_folds/fold-N.json, the weights fitted without the languages of fold
N, which the benchmarks use. The self-trained features of each training set come from its own fold's
weights, as in stacked generalisation. The route network is fitted last, on the output of the other
networks as saved, and --routes-only refits it alone.

build/origin-training-sets caches the matched training sets. Delete it after changing the matcher or
a feature of words or candidates.
"""

import argparse
from typing import NamedTuple

import numpy as np
from network_training import Choices, fit_ensemble
from origin_data import FOLD_DIRECTORY, FOLDS, TEST_LANGUAGES
from origin_training_sets import list_training_sets, load_training_set
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scorers.normalisation import normalise_headword, normalise_language

from curate.borrowing.origin.contacts import get_contacts, load_contacts
from curate.borrowing.origin.estimator import OriginEstimator
from curate.borrowing.origin.etyma import build_etymon_features, score_matches
from curate.borrowing.origin.features import DERIVED, FIRST_DONOR, NATIVE, UNLISTED, OriginProblem
from curate.borrowing.origin.routes import build_route_features, get_source_mask
from curate.borrowing.origin.weights import WEIGHTS_PATH, read_weights
from curate.core.arrays import Numbering

CACHE_DIRECTORY = FOLD_DIRECTORY.parents[1] / "build" / "origin-training-sets"
WEIGHTS_PATHS = [*(FOLD_DIRECTORY / f"fold-{n}.json" for n in range(len(FOLDS))), WEIGHTS_PATH]
ROUND_COUNT, HIDDEN_SIZE, STEP_COUNT = 2, 16, 1_500
# The gold files have few pairs of languages in routes, which a larger network would memorise.
ROUTE_HIDDEN_SIZE, ROUTE_STEP_COUNT = 4, 500
MAX_WORDS, MAX_VARIANT_WORDS = 1_500, 600
# Gold files over-represent loans, most of all those from rare donors. These weights offset that.
NATIVE_WEIGHT, UNLISTED_WEIGHT = 1.5, 0.35
# Lists of only gold words are reweighted to this share of native words.
NATIVE_SHARE = 0.55
# Gold files omit derivatives. The share of other words that they list is scaled by this, so that
# a word counts as derived only where words like it are listed much less often than usual.
COVERAGE_SCALE = 0.4
# A candidate this similar to the gold etymon stands for it where the dictionary lacks that word.
MIN_RELATIVE_SIMILARITY = 0.7
# Words that a gold file omits are many and each tells little, so they are sampled less often.
ABSENT_IMPORTANCE = 8.0
# Each list has a random intercept per origin, so that the network need not identify the language.
EFFECT_INDICES = Numbering([None])
KIND_WEIGHTS = {"dictionary": 1.0, "wold": 0.6, "unglossed": 0.4, "short": 0.2}
KIND_WEIGHTS |= {"wold-unglossed": 0.4, "wold-short": 0.2}


class Task(NamedTuple):
    """A training set under one condition, with the `targets` (words, origins) of its `rows`."""

    training_set: object
    is_default: bool
    estimator: OriginEstimator
    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


def list_conditions(training_set, rng):
    """Yield (donors, contacts, share of labelled words): the default, then what users vary."""
    contacts, donors = load_contacts(), training_set.donors
    english, code = donors[0], training_set.words.vocabulary.language.code
    yield donors, contacts, 0
    subset = [english, *(donor for donor in donors[1:] if rng.random() < 0.7)]
    yield subset, {key: row for key, row in contacts.items() if key != code}, 0
    if training_set.kind == "wold":
        yield [english], contacts, 0.7
    elif training_set.kind == "dictionary":
        donor = donors[1 + rng.integers(min(3, len(donors) - 1))]
        yield [english, donor], contacts, rng.choice([0, 0, 0.2])


def build_targets(training_set, donors):
    """Return 1 for each origin that a word's gold origin permits, and a zero row without one."""
    origins = training_set.origins
    codes = np.array([normalise_language(donor.code) for donor in donors], object)
    targets = np.zeros((len(origins), FIRST_DONOR + len(donors)), np.float32)
    targets[:, FIRST_DONOR:] = origins[:, None] == codes
    targets[:, UNLISTED] = ~targets.any(axis=1) & ~np.isin(origins, ["", "native"])
    targets[origins == "loan", UNLISTED:] = 1
    targets[:, NATIVE] = origins == "native"
    targets[:, DERIVED] = (origins == "native") & (training_set.kind != "dictionary")
    return targets


def build_task(training_set, condition, is_default, rng):
    donors, contacts, labelled_share = condition
    problem = OriginProblem(training_set.words, donors, contacts)
    targets = build_targets(training_set, donors)
    has_gold, has_base = targets.any(axis=1), training_set.words.bases >= 0
    is_labelled = has_gold & (rng.random(problem.size) < labelled_share)
    allowed = np.where(is_labelled[:, None], targets > 0, True)
    is_usable = problem.is_representative & ~is_labelled
    groups = [np.flatnonzero(is_usable & has_gold)]
    if training_set.kind == "dictionary":
        coverage = has_gold[problem.is_representative & ~has_base].mean()
        targets[~has_gold] = 1 - COVERAGE_SCALE * coverage
        targets[~has_gold, DERIVED] = 1
        groups.append(np.flatnonzero(is_usable & ~has_gold & has_base))
    limit = MAX_WORDS if is_default else MAX_VARIANT_WORDS
    samples = [rng.permutation(group)[:limit] for group in groups]
    rows = np.concatenate(samples)
    weights = np.concatenate(
        [np.full(len(s), len(g) / len(s)) for s, g in zip(samples, groups, strict=True)]
    )
    weights *= KIND_WEIGHTS[training_set.kind] * (1 if is_default else 0.5) / len(groups[0])
    if not training_set.kind.startswith("wold"):
        default_targets = build_targets(training_set, training_set.donors)[rows]
        weights *= np.where(default_targets[:, UNLISTED] > 0, UNLISTED_WEIGHT, 1)
    if training_set.kind == "dictionary":
        weights *= np.where(training_set.origins[rows] == "native", NATIVE_WEIGHT, 1)
    if training_set.kind in ("short", "unglossed"):
        is_native = training_set.origins[rows] == "native"
        weights *= np.where(
            is_native, NATIVE_SHARE / is_native.mean(), (1 - NATIVE_SHARE) / (1 - is_native.mean())
        )
    estimator = OriginEstimator(problem, allowed, seed=0)
    return Task(training_set, is_default, estimator, rows, targets[rows], weights)


def stack_features(features, names, index):
    arrays = np.broadcast_arrays(*(features[name] for name in names))
    return np.stack([array[index] for array in arrays], axis=-1, dtype=np.float32)


def build_origin_choices(task, names):
    is_possible = task.estimator.is_possible[task.rows]
    origins = ["native", "derived", "unlisted", *(d.code for d in task.estimator.problem.donors)]
    effects = np.array([EFFECT_INDICES[task.training_set[:2], origin] for origin in origins])
    effects = np.broadcast_to(effects, is_possible.shape)[is_possible]
    importances = np.where(task.training_set.origins[task.rows] == "", ABSENT_IMPORTANCE, 1.0)
    inputs = stack_features(task.estimator.features, names, task.rows)[is_possible]
    return Choices(
        inputs,
        task.targets[is_possible],
        is_possible.sum(axis=1),
        task.weights,
        None,
        importances,
        effects,
    )


def build_etymon_choices(training_set, donor, with_unrelated):
    """Return the feature names and choices of the loans from `donor` whose etymon is known.

    `with_unrelated` adds native words, which have no etymon, unless the languages are related.
    """
    table, contacts = donor.table, load_contacts()
    words = table["word"].to_numpy()
    is_loan = training_set.origins[words] == normalise_language(donor.code)
    is_loan &= training_set.etyma[words] != ""
    recipient = get_contacts(contacts, training_set.words.vocabulary.language.code)
    is_unrelated = not recipient.count_shared_levels(get_contacts(contacts, donor.code))
    is_used = is_loan | (with_unrelated & is_unrelated & (training_set.origins[words] == "native"))
    if training_set.kind.startswith("wold") or is_used.sum() < 20:
        return None
    gold, candidates = (
        list(map(normalise_headword, texts))
        for texts in (training_set.etyma[words[is_used]], table["etymon_key"][is_used])
    )
    similarity = process.cpdist(gold, candidates, scorer=Indel.normalized_similarity)
    _, starts, sizes = np.unique(words[is_used], return_index=True, return_counts=True)
    best = np.maximum.reduceat(similarity, starts)
    targets = (similarity == np.repeat(best, sizes)) & (similarity >= MIN_RELATIVE_SIMILARITY)
    features = build_etymon_features(donor)
    # Word lists often have no parts of speech, so these are hidden for some words.
    has_categories = words % 4 > 0
    for name in ("is_same_category", "is_other_category"):
        features[name] = features[name] * has_categories
    inputs = stack_features(features, list(features), is_used)
    null_targets = (best < MIN_RELATIVE_SIMILARITY).astype(float)
    weights = np.full(len(sizes), (training_set.origins != "").sum() ** -0.5)
    if with_unrelated:
        # Such a loan may be related to its candidates in a spelling that the gold does not use.
        weights[is_loan[is_used][starts] & (null_targets > 0)] = 0
    return list(features), Choices(inputs, targets.astype(np.float32), sizes, weights, null_targets)


def fit_match_networks(training_sets):
    """Return the match networks, and `training_sets` with their candidates scored by them."""
    networks = fit_auxiliary_network(
        (s.fold, build_etymon_choices(s, donor, True)) for s in training_sets for donor in s.donors
    )
    return networks, [
        s._replace(donors=[score_matches(donor, networks[s.fold]) for donor in s.donors])
        for s in training_sets
    ]


def build_route_choices(training_set):
    """Return the feature names and choices of the loans whose etymon's own origin is known."""
    weights = read_weights(WEIGHTS_PATHS[training_set.fold])
    donors = [score_matches(donor, weights.match) for donor in training_set.donors]
    problem = OriginProblem(training_set.words, donors, load_contacts())
    estimator = OriginEstimator(problem, None, seed=0)
    estimator.run(weights.rounds)
    is_donor = build_targets(training_set, donors)[:, FIRST_DONOR:] > 0
    words = np.flatnonzero(is_donor.any(axis=1) & (training_set.earlier_origins != ""))
    borrowers = is_donor[words].argmax(axis=1)
    features = build_route_features(problem, estimator.features, words, borrowers)
    is_possible = get_source_mask(problem, features["match"], borrowers)
    codes = np.array([normalise_language(donor.code) for donor in donors], object)
    is_source = (training_set.earlier_origins[words, None] == codes) & is_possible
    return list(features), Choices(
        stack_features(features, list(features), is_possible),
        is_source[is_possible].astype(np.float32),
        is_possible.sum(axis=1),
        is_possible.any(axis=1) / len(words) ** 0.5,
        1.0 * ~is_source.any(axis=1),
    )


def fit_folds(names, choices, folds, hidden_size, step_count):
    """Return a network for each held-out fold, and last one fitted on all `choices`."""
    return [
        fit_ensemble(
            names,
            [c for c, f in zip(choices, folds, strict=True) if f != fold],
            hidden_size,
            step_count,
        )
        for fold in range(len(FOLDS) + 1)
    ]


def fit_auxiliary_network(results, hidden_size=12, step_count=1_500):
    """`results` has a fold and the return value of a `build_…_choices` function."""
    folds, names, choices = zip(
        *((fold, *result) for fold, result in results if result), strict=True
    )
    return fit_folds(names[0], choices, folds, hidden_size, step_count)


def print_accuracies(tasks):
    """Print each default task's held-out accuracy, and the share of native words called loans."""
    accuracies = {}
    for task in (task for task in tasks if task.is_default):
        training_set, predictions = task.training_set, task.estimator.predictions
        targets = build_targets(training_set, task.estimator.problem.donors)
        is_loan = predictions[:, UNLISTED:].sum(axis=1) >= 0.5
        origins = np.where(is_loan, UNLISTED + predictions[:, UNLISTED:].argmax(axis=1), NATIVE)
        is_correct = targets[np.arange(len(origins)), origins] * (
            (origins != UNLISTED) | training_set.kind.startswith("wold")
        )
        has_gold = targets.any(axis=1)
        accuracies[training_set.name, training_set.kind] = 100 * np.array(
            [
                is_correct[has_gold].mean(),
                is_correct[has_gold & (origins >= FIRST_DONOR)].mean(),
                is_loan[training_set.origins == "native"].mean(),
            ]
        )
    print("accuracy/donor precision/native as loan:")
    print(
        "; ".join(
            f"{name} {kind} " + "/".join(f"{x:.0f}" for x in row)
            for (name, kind), row in accuracies.items()
        )
    )
    means = np.mean([accuracies[code, "dictionary"] for code in TEST_LANGUAGES], axis=0)
    print("mean of the test languages:", means.round(1), flush=True)


def fit_origin_networks():
    """Replace all networks but the route network in `WEIGHTS_PATHS`."""
    rng = np.random.default_rng(0)
    training_sets = [load_training_set(*key, CACHE_DIRECTORY) for key in list_training_sets()]
    match, training_sets = fit_match_networks(training_sets)
    tasks = [
        build_task(training_set, condition, index == 0, rng)
        for training_set in training_sets
        for index, condition in enumerate(list_conditions(training_set, rng))
    ]
    folds, rounds = [task.training_set.fold for task in tasks], []
    for index in range(ROUND_COUNT):
        if index:
            for task in tasks:
                task.estimator.update_learned_features()
        names = list(tasks[0].estimator.features)
        choices = [build_origin_choices(task, names) for task in tasks]
        rounds.append(fit_folds(names, choices, folds, HIDDEN_SIZE, STEP_COUNT))
        for task, fold in zip(tasks, folds, strict=True):
            task.estimator.apply_network(rounds[-1][fold])
        print_accuracies(tasks)
    etymon = fit_auxiliary_network(
        (s.fold, build_etymon_choices(s, donor, False)) for s in training_sets for donor in s.donors
    )
    for fold, path in enumerate(WEIGHTS_PATHS):
        read_weights(path)._replace(
            rounds=[networks[fold] for networks in rounds], match=match[fold], etymon=etymon[fold]
        ).save(path)


def fit_route_networks():
    """Replace the route network in `WEIGHTS_PATHS`."""
    keys = [(name, kind) for name, kind in list_training_sets() if kind == "dictionary"]
    training_sets = (load_training_set(*key, CACHE_DIRECTORY) for key in keys)
    results = ((s.fold, build_route_choices(s)) for s in training_sets)
    networks = fit_auxiliary_network(results, ROUTE_HIDDEN_SIZE, ROUTE_STEP_COUNT)
    for path, network in zip(WEIGHTS_PATHS, networks, strict=True):
        read_weights(path)._replace(route=network).save(path)


def main():
    parser = argparse.ArgumentParser(description="Fit the origin model's networks.")
    parser.add_argument("--routes-only", action="store_true", help="refit only the route network")
    arguments = parser.parse_args()
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    if not arguments.routes_only:
        fit_origin_networks()
    fit_route_networks()


if __name__ == "__main__":
    main()
