"""The origin table's cells for words that a saved model does not list."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from curate.borrowing.origin.labels import FROM_MODEL
from curate.borrowing.saved.model import NATIVE, UNLISTED, OriginModel
from curate.borrowing.saved.unlisted import iter_unlisted_origins
from curate.core.arrays import Floats
from curate.formats.tables.origins import CompetingOrigin, format_competing_origins
from curate.inference.origins.lookup import get_verdict
from curate.pronunciation.resources import Resources

_MIN_COMPETITOR_PROBABILITY, _MAX_COMPETITOR_COUNT = 0.05, 3
_SUMMARY_COLUMNS = ("donor", "donor_ipa", "donor_gloss")


class UnlistedWord(NamedTuple):
    """A word's cells, and its evidence as `OriginModel.get_evidence` returns it."""

    cells: dict[str, str]
    probabilities: Floats
    contributions: dict[str, Floats]


def describe_unlisted_words(
    model: OriginModel, queries: Sequence[tuple[str, str]], resources: Resources
) -> Iterator[UnlistedWord]:
    """Yield the estimate for each (word, gloss). An unreadable word's only cell is `reason`."""
    for batch in iter_unlisted_origins(model, queries, resources):
        etyma: list[dict[int, dict[str, str]]] = [{} for _ in batch.errors]
        for origin in batch.donors:
            table = batch.describe_etyma(origin).astype(str)
            for word, cells in zip(table.index, table.to_numpy().tolist(), strict=True):
                etyma[word][origin] = dict(zip(table.columns, cells, strict=True))
        for word, probabilities in enumerate(batch.probabilities.sum(axis=2)):
            error = batch.errors[word]
            yield UnlistedWord(
                {"reason": error} if error else _build_cells(model, probabilities, etyma[word]),
                probabilities,
                {name: scores[word] for name, scores in batch.contributions.items()},
            )


def _build_cells(
    model: OriginModel, probabilities: Floats, etyma: Mapping[int, dict[str, str]]
) -> dict[str, str]:
    origin = UNLISTED + int(probabilities[UNLISTED:].argmax())
    code = model.origins[origin] if origin > UNLISTED else ""
    cells = etyma.get(origin, {}) | {
        "loan_probability": f"{probabilities[UNLISTED:].sum():.3f}",
        "donor_lang": code,
        "donor_lang_probability": f"{probabilities[origin]:.3f}",
        "route": code,
        "origin_source": FROM_MODEL,
    }
    if origin in etyma:
        probability = float(cells["etymon_probability"]) * probabilities[origin]
        cells["donor_probability"] = f"{probability:.3f}"
    verdict = origin if get_verdict(cells) == "loan" else NATIVE
    competitors = [
        CompetingOrigin(
            model.origins[other],
            probabilities[other],
            *(etyma.get(other, {}).get(name, "") for name in _SUMMARY_COLUMNS),
        )
        for other in np.argsort(-probabilities, kind="stable").tolist()
        if other != verdict and probabilities[other] >= _MIN_COMPETITOR_PROBABILITY
    ]
    return cells | {"other_origins": format_competing_origins(competitors[:_MAX_COMPETITOR_COUNT])}
