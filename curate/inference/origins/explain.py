"""The competing origins of a word, and the evidence for each."""

import numpy as np

from curate.borrowing.saved.model import MIN_STEM_LENGTH_WITH_SEARCH, NATIVE, UNLISTED, OriginModel
from curate.core.arrays import Floats
from curate.errors import DataError
from curate.formats.tables.origins import CompetingOrigin, parse_competing_origins
from curate.inference.origins.lookup import get_verdict
from curate.pronunciation.resources import Resources

_MIN_SHOWN_PROBABILITY = 0.02
_LEGEND = "Scores are log odds against the most probable other origin; + favours the row's origin."


def explain_origin(model: OriginModel, word: str, resources: Resources) -> str:
    """Return a heading, and a table with a row per origin and a column per feature group."""
    (row,), _ = model.find_rows([word], MIN_STEM_LENGTH_WITH_SEARCH)
    if row >= 0:
        cells, (probabilities, contributions) = model.get_row(row), model.get_evidence(row)
        status = f"listed as {cells['word']}" + (f" ‘{cells['gloss']}’" if cells["gloss"] else "")
    else:
        from curate.inference.origins.unlisted_rows import describe_unlisted_words

        ((cells, probabilities, contributions),) = describe_unlisted_words(
            model, [(word, "")], resources
        )
        if "reason" in cells:
            raise DataError(f"cannot explain '{word[:80]}': {cells['reason']}")
        status = "not listed"
    lines = [
        f"{word}: {get_verdict(cells)}, loan probability {cells['loan_probability']} ({status})"
    ]
    if cells["origin_source"] != "model":
        lines.append(f"The origin is from a {cells['origin_source']}, which overrides the scores.")
    table = _format_table(model, probabilities, contributions, _describe_etyma(cells))
    return "\n".join([*lines, "", *table, "", _LEGEND])


def _describe_etyma(cells: dict[str, str]) -> dict[str, str]:
    """Return the etymon and its gloss, or a native word's base, by origin name."""
    etymon, gloss = cells.get("donor", ""), cells.get("donor_gloss", "")
    origins = [
        *parse_competing_origins(cells["other_origins"]),
        CompetingOrigin(cells["donor_lang"], 0, etymon, gloss=gloss),
        CompetingOrigin("derived", 0, cells.get("base", "")),
    ]
    texts = {
        item.origin: item.etymon + (f" ‘{item.gloss}’" if item.gloss else "")
        for item in origins
        if item.etymon
    }
    return texts | ({"native": f"derived from {texts['derived']}"} if "derived" in texts else {})


def _format_table(
    model: OriginModel,
    probabilities: Floats,
    contributions: dict[str, Floats],
    etyma: dict[str, str],
) -> list[str]:
    order = np.lexsort((-np.sum(list(contributions.values()), axis=0), -probabilities)).tolist()
    best_loan = next(origin for origin in order if origin >= UNLISTED)
    rows = [["origin", "probability", *contributions, "etymon"]]
    for origin in order:
        if origin in (NATIVE, best_loan) or probabilities[origin] >= _MIN_SHOWN_PROBABILITY:
            rival, name = order[origin == order[0]], model.origins[origin]
            scores = (f"{group[origin] - group[rival]:+.1f}" for group in contributions.values())
            rows.append([name, f"{probabilities[origin]:.2f}", *scores, etyma.get(name, "")])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), etymon]).rstrip()
        for name, *numbers, etymon in rows
    ]
