"""Evaluating an OT model on donor identification, as in Tsvetkov et al. (2015)."""

from typing import Any

import pandas as pd

from curate.inference.donors import DonorRanker
from curate.pronunciation.pronounce_pairs import transcribe_side
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training import scoring
from curate.training.ot import evaluate as scores
from curate.training.ot.learn.attested import group_by_loanword
from curate.training.ot.model import OTModel


def evaluate_donors(
    model: OTModel,
    rows: pd.DataFrame,
    resources: Resources,
    baselines: bool,
) -> dict[str, Any]:
    """Return donor identification metrics for the loanwords in `rows`. Rates are percentages."""
    recipient = model.pair.recipient
    ranker = DonorRanker(model, resources)
    pronouncer = ranker.create_pronouncer(rows["recipient"].tolist())
    readings = transcribe_side(
        rows, "recipient", pronouncer, recompute=ranker.recipient_index is not None
    )
    loans = group_by_loanword(
        rows,
        recipient,
        list(map(model.settings.select_variants, readings)),
        [TranscriptionResult((), "")] * len(rows),
    )
    meanings = ranker.meanings if any(loan.gloss for loan in loans) else None
    results = scores.run_retrieval_trials(ranker.searcher, loans, meanings)
    metrics = scores.summarise_retrieval(results, model.seed)
    metrics["ambiguity"] = scores.compute_ambiguity(ranker.searcher, loans)
    if "kind" in rows and rows["kind"].nunique() > 1:
        kinds = rows["kind"].groupby(rows["recipient"].map(recipient.to_key), sort=False).first()
        credits_by_kind = pd.Series([trial.top1_credit for trial in results]).groupby(
            kinds.to_numpy()
        )
        metrics["accuracy_by_kind"] = {
            kind: scoring.compute_mean_percent(kind_credits.tolist())
            for kind, kind_credits in credits_by_kind
        }
    if baselines:
        from curate.training.ot.baselines import evaluate_baselines as score_baselines

        metrics |= score_baselines(model, ranker.index, loans, meanings)
    signature = scores.format_retrieval_signature(
        model.settings, ranker.index, glossed=bool(meanings)
    )
    return metrics | {"signature": signature}
