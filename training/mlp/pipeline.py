"""Training and cross-validation of the MLP on a pair table."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from curate.core.threads import get_thread_count
from curate.datasets.align.align_pairs import HeldOutAligner
from curate.datasets.review.apply import correct_table
from curate.datasets.split import split_pairs
from curate.datasets.split.training_rows import select_training_rows
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.outcome import Outcome, keep_all_rows
from curate.formats.tables.pairs import get_language_pair, select_rows
from curate.phonology.segments import GROUPS
from curate.pronunciation.resources import Resources
from curate.training.evaluation import run_prediction_trials, summarise_trials
from curate.training.mlp.groups import GroupEvaluator, compute_group_error_rates
from curate.training.mlp.model import History, MlpModel
from curate.training.mlp.settings import PRESETS, MlpSettings
from curate.training.mlp.train import MlpTrainer, ValidationSet, run_trainers
from curate.training.model import TrainingResult
from curate.training.pronunciations import get_table_readings
from curate.training.record import build_training_record
from curate.training.scoring import format_signature

MlpTrainingResult = TrainingResult[MlpModel]


def train_mlp(
    table: pd.DataFrame,
    settings: MlpSettings,
    kinds: Sequence[str],
    resources: Resources,
    seed: int,
) -> MlpTrainingResult:
    """Train on the `train` rows of `table`, or on all rows if it has no split."""
    rows, dev = correct_table(table, resources), table.iloc[:0]
    if "split" in rows.kept and rows.kept["split"].isin(["dev", "test"]).any():
        rows = rows.apply_stage(lambda kept: _align_using_training_rows(kept, resources))
        dev = select_rows(rows.kept[rows.kept["split"] == "dev"], kinds=kinds).kept
        rows = rows.apply_stage(lambda kept: select_training_rows(kept, kinds))
    else:
        rows = rows.apply_stage(lambda kept: select_training_rows(kept, kinds))
        rows = rows.apply_stage(lambda kept: _align_rows(kept, resources))
    validation_set = ValidationSet("dev", dev)
    (model,) = run_trainers(
        [MlpTrainer(rows.kept, validation_set, get_language_pair(rows.kept), settings, seed)]
    )
    return TrainingResult(model, rows)


def cross_validate_mlp(
    table: pd.DataFrame,
    folds: int,
    preset: str,
    settings: MlpSettings,
    kinds: Sequence[str],
    resources: Resources,
    seed: int,
) -> dict[str, Any]:
    """Score each fold of the training rows with a model trained on the other folds."""
    if folds < 2:
        raise UsageError(f"{format_option('folds')} must be at least 2; got {folds}")
    rows = select_training_rows(correct_table(table, resources).kept, kinds).kept
    rows = rows.assign(fold=split_pairs.assign_folds(rows, folds, seed)).reset_index(drop=True)
    aligned, pair = _align_rows(rows, resources).kept, get_language_pair(rows)
    rows = rows.assign(recipient_ipa=aligned["recipient_ipa"].reindex(rows.index, fill_value=""))
    if aligned["fold"].nunique() < 2:
        raise DataError(f"{get_table_name(table)}: only one fold has pairs that can be aligned")
    trials, error_counts, histories = [], [], []
    for fold, (model, aligned_test_rows) in enumerate(
        _iter_fold_models(aligned, folds, settings, seed)
    ):
        test_rows = rows[rows["fold"] == fold]
        trials += run_prediction_trials(
            model, test_rows, get_table_readings(model, test_rows, resources)
        )
        error_counts.append(GroupEvaluator(model, aligned_test_rows).count_errors(model))
        histories.append(model.history)
    result = {
        "model": "mlp",
        "pair": str(pair),
        "folds": folds,
        **summarise_trials(trials, pair.recipient),
    }
    error_rates = compute_group_error_rates(np.sum(error_counts, axis=0).tolist())
    result |= {f"{group}_error": rate for group, rate in error_rates.items()}
    signature_fields = {
        "model": "mlp",
        "preset": preset,
        **_get_changed_settings(settings, preset),
        "folds": folds,
        "data": build_training_record(rows, pair).digest,
        "seed": seed,
    }
    return result | {
        "signature": format_signature(signature_fields),
        "history": _average_histories(histories),
    }


def _align_rows(rows: pd.DataFrame, resources: Resources) -> Outcome:
    outcome = correct_table(rows, resources, align=True)
    if outcome.kept.empty:
        reason = outcome.rejected["reason"].iloc[0]
        raise DataError(f"{get_table_name(rows)}: no pair can be pronounced and aligned ({reason})")
    return outcome


def _align_using_training_rows(table: pd.DataFrame, resources: Resources) -> Outcome:
    """Align `table` without leakage: an alignment made before the split used held-out rows."""
    outcome = _align_rows(table, resources)
    is_training = ~outcome.kept["split"].isin(["dev", "test"]).to_numpy()
    if "head" not in table or not is_training.any():
        return outcome
    return outcome.apply_stage(
        lambda rows: keep_all_rows(HeldOutAligner(rows).realign(is_training))
    )


def _iter_fold_models(
    aligned: pd.DataFrame, folds: int, settings: MlpSettings, seed: int
) -> Iterator[tuple[MlpModel, pd.DataFrame]]:
    """Yield each fold's model and test rows. Folds are trained in batches to bound memory."""
    pair, aligner, folds_per_batch = (
        get_language_pair(aligned),
        HeldOutAligner(aligned),
        2 * get_thread_count(),
    )
    for start in range(0, folds, folds_per_batch):
        trainers, test_tables = [], []
        for fold in range(folds)[start : start + folds_per_batch]:
            is_training = (aligned["fold"] != fold).to_numpy()
            rows = aligner.realign(is_training)
            validation_set = ValidationSet("test", rows[~is_training])
            trainers.append(MlpTrainer(rows[is_training], validation_set, pair, settings, seed))
            test_tables.append(validation_set.rows)
        yield from zip(run_trainers(trainers), test_tables, strict=True)


def _get_changed_settings(settings: MlpSettings, preset: str) -> dict[str, object]:
    preset_values = msgspec.structs.asdict(PRESETS[preset])
    return {
        name: ",".join(map(str, value)) if isinstance(value, tuple) else value
        for name, value in msgspec.structs.asdict(settings).items()
        if value != preset_values[name]
    }


def _average_histories(histories: Sequence[History]) -> History:
    def average_curves(split: str, group: str) -> list[float]:
        curves = [curve for history in histories if (curve := history[split][group])]
        return [round(sum(errors) / len(errors), 2) for errors in zip(*curves, strict=True)]

    return {
        split: {group: average_curves(split, group) for group in GROUPS}
        for split in ("train", "test")
    }
