"""Tableaux prepared for display: decisive constraints, their definitions, and notes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints, Ragged
from curate.errors import DataError
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.ot.adapt.edits import decode_affixes, decode_edits
from curate.training.ot.grammar import names
from curate.training.ot.grammar.constraints import CONSTRAINTS
from curate.training.ot.grammar.paper import PAPER_CONSTRAINTS
from curate.training.ot.grammar.space import (
    DONOR_PREFIX,
    DONOR_SUFFIX,
    LOAN_PREFIX,
    LOAN_SUFFIX,
    CellSpace,
)
from curate.training.ot.model import OTModel
from curate.training.ot.tableaux.build import ModelTableau, TableauRequest, build_tableaux
from curate.training.ot.tableaux.columns import select_decisive_columns
from curate.training.pronunciations import find_attested_pairs, parse_transcription

_CANDIDATE_COUNT = 4
_TIE_TOLERANCE = 1e-3
_AFFIX_TEMPLATES = {
    DONOR_PREFIX: "donor prefix {}- dropped",
    DONOR_SUFFIX: "donor suffix -{} dropped",
    LOAN_PREFIX: "prefix {}- added",
    LOAN_SUFFIX: "suffix -{} added",
}


class ConstraintColumn(NamedTuple):
    name: str
    weight: float
    definition: str


class CandidateRow(NamedTuple):
    """`harmony` is the weighted sum of the displayed violations, and `cost` of all violations."""

    candidate: str
    is_winner: bool
    roles: list[str]
    violations: list[float]
    harmony: float
    cost: float


class Explanation(NamedTuple):
    """`edits` holds the winner's (input, output) pairs, and `affixes` its affix operations."""

    word: str
    pronunciations: str
    winner: str
    columns: list[ConstraintColumn]
    rows: list[CandidateRow]
    notes: list[str]
    edits: list[tuple[str, str]]
    affixes: list[str]

    @property
    def is_partial(self) -> bool:
        """Whether hidden constraints contribute to the costs."""
        return any(abs(row.harmony - row.cost) > _TIE_TOLERANCE for row in self.rows)


def build_explanation(
    model: OTModel, word: str, reading: TranscriptionResult, given: Sequence[str] = ()
) -> Explanation:
    """Explain `word`, including its loanwords from training and the IPA candidates `given`."""
    attested = [pair.recipient_ipa for pair in find_attested_pairs(model, word, reading)]
    if transcription := parse_transcription(word):
        word = transcription.spelling
    if model.attested_pairs is None:
        key = model.pair.donor.to_key
        attested = [pair.loan_ipa for pair in model.learned_pairs if key(pair.donor) == key(word)]
    results = build_explanations(model, [TableauRequest(word, reading, attested, given)])
    if not results:
        raise DataError(f"cannot explain '{word[:80]}': GEN has no candidate for it")
    return results[0]


def build_explanations(model: OTModel, requests: Sequence[TableauRequest]) -> list[Explanation]:
    """Return one explanation per request that has a candidate."""
    return [
        _to_explanation(model, request, model_tableau)
        for request, model_tableau in zip(
            requests, build_tableaux(model, requests, _CANDIDATE_COUNT), strict=True
        )
        if model_tableau.tableau.candidates
    ]


def get_constraint_definition(model: OTModel, name: str) -> str:
    """Return a constraint's definition. Release 0.1.0 saved none, so fall back to its `name`."""
    general = CONSTRAINTS | (PAPER_CONSTRAINTS if model.settings.preset == "paper" else {})
    return (
        model.grammar.definitions.get(name)
        or (general[name].definition if name in general else names.describe_constraint(name))
        or "As the constraint file that the model was trained with defines it."
    )


def _to_explanation(
    model: OTModel, request: TableauRequest, model_tableau: ModelTableau
) -> Explanation:
    tableau, column_indices = (
        model_tableau.tableau,
        select_decisive_columns(model_tableau, model.user_constraints),
    )
    costs = tableau.violations @ model_tableau.weights
    harmonies = tableau.violations[:, column_indices] @ model_tableau.weights[column_indices]
    columns = [
        ConstraintColumn(
            tableau.constraints[k],
            float(model_tableau.weights[k]),
            get_constraint_definition(model, tableau.constraints[k]),
        )
        for k in column_indices.tolist()
    ]
    rows = [
        CandidateRow(
            candidate,
            is_winner=bool(costs[row] <= costs.min() + _TIE_TOLERANCE),
            roles=model_tableau.roles[row],
            violations=tableau.violations[row, column_indices].tolist(),
            harmony=float(harmonies[row]),
            cost=float(costs[row]),
        )
        for row, candidate in enumerate(tableau.candidates)
    ]
    edits, affixes = _describe_derivation(model_tableau.cells, model.grammar.space)
    return Explanation(
        word=request.word,
        pronunciations=" or ".join(f"/{ipa.replace(' ', '')}/" for ipa in request.reading.variants),
        winner=model_tableau.winner,
        columns=columns,
        rows=rows,
        notes=list(_iter_notes(request, model_tableau, model.grammar.space)),
        edits=edits,
        affixes=affixes,
    )


def _iter_notes(
    request: TableauRequest, model_tableau: ModelTableau, space: CellSpace
) -> Iterator[str]:
    for form, roles in model_tableau.underivable.items():
        yield f"GEN cannot derive [{form.replace(' ', '')}] ({', '.join(roles)})."
    outputs = space.outputs
    for segment in dict.fromkeys(" ".join([*request.attested, *request.given]).split()):
        if segment not in outputs.segments:
            closest = outputs.segments[outputs[segment]]
            yield f"The grammar has no [{segment}], which counts as [{closest}]."


def _describe_derivation(cells: Ints, space: CellSpace) -> tuple[list[tuple[str, str]], list[str]]:
    derivation = Ragged(cells, np.array([0, len(cells)]))
    edits, (_, affixes) = decode_edits(derivation, space), decode_affixes(derivation, space)
    steps = [
        (space.inputs.segments[x] or "∅", space.outputs.segments[y] or "∅")
        for x, y in zip(edits.input.tolist(), edits.output.tolist(), strict=True)
    ]
    applied_affixes = (space.affixes[affix_id] for affix_id in affixes.tolist())
    return steps[::-1], [
        _AFFIX_TEMPLATES[kind].format(ipa.replace(" ", "")) for kind, ipa in applied_affixes
    ]
