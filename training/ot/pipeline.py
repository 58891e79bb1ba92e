"""Training an OT model on a pair table, and cross-validating it."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from curate.core.progress import log
from curate.datasets.split.split_pairs import assign_folds
from curate.errors import UsageError, format_invalid_choice, format_option
from curate.formats.tables.outcome import partition_rows
from curate.pronunciation.resources import Resources
from curate.training.attested_pairs import build_attested_pairs
from curate.training.model import TrainingResult
from curate.training.orthography import learn_orthography
from curate.training.ot import evaluate
from curate.training.ot.learn.classifier import train_loan_classifier
from curate.training.ot.learn.training_set import OTTrainingSet
from curate.training.ot.lexicon_index.installed import load_installed_vocabulary
from curate.training.ot.model import EmbeddedResources, LearnedPair, OTModel
from curate.training.ot.presets.learner import Learner
from curate.training.ot.presets.paper import UniformLearner
from curate.training.ot.presets.user_constraints import UserConstraintLearner
from curate.training.ot.serialization import compress_value
from curate.training.ot.settings import PRESETS, OTSettings
from curate.training.ot.tableaux.pair_ranking import find_pair_ranking
from curate.training.ot.training_data import OTTrainingData, format_lexicon_hint
from curate.training.record import build_training_record


def train_ot(
    table: pd.DataFrame,
    settings: OTSettings,
    kinds: Sequence[str],
    constraints: Sequence[Path],
    resources: Resources,
) -> TrainingResult[OTModel]:
    """Train on `table`. Return the model, and the rows that were kept for training or rejected."""
    _validate_settings(settings, constraints)
    training_data = OTTrainingData(table, kinds, resources, settings)
    training_set = training_data.build_training_set(training_data.is_usable, settings.seed)
    model = _build_model(
        _create_learner(training_set, settings, constraints), training_data, settings
    )
    outcome = training_data.rows.apply_stage(
        lambda rows: partition_rows(rows, training_data.rejection_reasons)
    )
    outcome.kept.attrs["sources"] = training_data.installed_sources
    return TrainingResult(model, outcome)


def cross_validate_ot(
    table: pd.DataFrame,
    folds: int,
    settings: OTSettings,
    kinds: Sequence[str],
    constraints: Sequence[Path],
    resources: Resources,
) -> dict[str, Any]:
    """Score donor retrieval on each fold after training on the other folds.

    Everything, including GEN and the inventories, is relearned from the training folds alone.
    """
    _validate_settings(settings, constraints)
    training_data = OTTrainingData(table, kinds, resources, settings)
    rows, index = training_data.rows.kept, training_data.index
    if index is None:
        code = training_data.pair.donor.code
        raise UsageError(
            f"{format_option('folds')} requires a donor lexicon; "
            f"pass {format_option('lexicons')} {code}=FILE"
        )
    fold_ids, results = assign_folds(rows, folds, settings.seed), []
    for fold_id in range(folds):
        training_set = training_data.build_training_set(
            training_data.is_usable & (fold_ids != fold_id), settings.seed
        )
        search = _create_learner(training_set, settings, constraints).donor_search
        results += evaluate.run_retrieval_trials(
            search, training_data.get_attested_loans(fold_ids == fold_id), training_data.meanings
        )
        log.info("Finished fold %d of %d", fold_id + 1, folds)
    signature = evaluate.format_retrieval_signature(
        settings,
        index,
        glossed=bool(training_data.meanings),
        folds=folds,
        data=build_training_record(rows, training_data.pair).digest,
    )
    return {
        **evaluate.summarise_retrieval(results, settings.seed),
        "folds": folds,
        "signature": signature,
    }


def rank_constraints(
    table: pd.DataFrame,
    kinds: Sequence[str],
    constraints: Sequence[Path],
    resources: Resources,
    seed: int,
) -> dict[str, Any]:
    """Find the strict ranking of `constraints` that selects the most attested loanwords."""
    if not constraints:
        raise UsageError(f"strict ranking of pairs requires {format_option('constraints')} FILE")
    settings = OTSettings(preset="own", uniform=False, seed=seed)
    training_data = OTTrainingData(table, kinds, resources, settings, needs_search=False)
    return find_pair_ranking(
        UserConstraintLearner(
            training_data.build_training_set(training_data.is_usable, seed), constraints
        )
    )


def _validate_settings(settings: OTSettings, constraints: Sequence[Path]) -> None:
    if settings.preset not in PRESETS:
        raise UsageError(format_invalid_choice("preset", settings.preset, PRESETS))
    if settings.uniform and settings.preset != "paper":
        raise UsageError(
            f"{format_option('uniform')} requires {format_option('preset')} paper; "
            f"got '{settings.preset}'"
        )
    if settings.preset == "own" and not constraints:
        raise UsageError(
            f"{format_option('preset')} own requires {format_option('constraints')} FILE"
        )


def load_learner_class(preset: str) -> type[Learner]:
    """Import and return the `Learner` subclass that `PRESETS` names for `preset`."""
    learner_class: type[Learner] = resolve_name(f"{__package__}.presets.{PRESETS[preset]}")
    return learner_class


def _create_learner(
    training_set: OTTrainingSet, settings: OTSettings, constraints: Sequence[Path]
) -> Learner:
    if settings.uniform:
        return UniformLearner(training_set, constraints)
    return load_learner_class(settings.preset)(training_set, constraints)


def _build_model(learner: Learner, training_data: OTTrainingData, settings: OTSettings) -> OTModel:
    training_set, recipient_index, recipient = (
        learner.data,
        training_data.recipient_index,
        training_data.pair.recipient,
    )
    production, search = learner.adaptation_weights, learner.search_weights
    is_kept = (production != 0) | (search != 0) | (learner.con.prior.lower_bounds == 0)
    vocabulary = recipient_index or load_installed_vocabulary(recipient)
    if vocabulary is None:
        log.warning(
            "Loan probabilities are approximate without a recipient lexicon. %s",
            format_lexicon_hint(recipient.code),
        )
    lexicons = {"donors": training_set.index} | (
        {"loans": recipient_index} if recipient_index else {}
    )
    pairs = [LearnedPair(donor, loan.word, loan.ipa) for loan, donor, _ in learner.borrowings]
    words, sounds = (
        [loan.word for loan in training_set.attested],
        [loan.ipa for loan in training_set.attested],
    )
    return OTModel(
        pair=training_set.pair,
        settings=settings,
        grammar=learner.con.grammar.select_constraints(is_kept),
        production_vector=production[is_kept],
        search_vector=search[is_kept],
        loan_classifier=train_loan_classifier(
            training_set, learner.donor_search, learner.adapter, vocabulary
        ),
        embedded=EmbeddedResources(
            donors=training_set.index.packed,
            loans=recipient_index.packed if recipient_index else compress_value(None),
            translations=compress_value(training_data.translations),
            pairs=compress_value(pairs),
        ),
        digests={side: index.digest for side, index in lexicons.items()},
        orthography=learn_orthography(recipient, words, sounds),
        user_constraints=learner.user_constraint_names,
        metrics=learner.compute_metrics(),
        trained_on=build_training_record(
            training_data.rows.kept[training_data.is_usable], training_set.pair
        ),
        attested_pairs=build_attested_pairs(
            training_data.get_pronounced_rows(), training_set.pair.donor
        ),
    )
