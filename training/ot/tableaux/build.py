"""Construction of a model's tableaux: the best, faithful, attested and given candidates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, concatenate_ranges
from curate.phonology.features import LENGTH, compute_distance, describe_segment
from curate.phonology.languages import Language
from curate.phonology.languages.correspondences import compute_substitution_costs
from curate.phonology.segments import strip_stress_and_boundaries
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.ot.adapt.adapter import Derivations
from curate.training.ot.adapt.answers import pack_donor_variants
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.space import SegmentInventory
from curate.training.ot.grammar.syllables import format_syllabified, syllabify
from curate.training.ot.model import OTModel
from curate.training.ot.tableaux.tableau import Tableau

ATTESTED, FAITHFUL, GIVEN = "attested", "faithful", "given"
_VOWELLESS_PENALTY = np.float32(5)


class TableauRequest(NamedTuple):
    """A donor word, with extra candidates in IPA: `attested` loanwords and user-`given` forms."""

    word: str
    reading: TranscriptionResult
    attested: Sequence[str] = ()
    given: Sequence[str] = ()


class ModelTableau(NamedTuple):
    """A tableau with all of its violated constraints, in ascending order of candidate cost.

    `roles` lists each candidate's roles (`ATTESTED`, `FAITHFUL`, `GIVEN`). `underivable` maps the
    forms that GEN cannot produce to their roles. `winner` is the best candidate's spelling, and
    `cells` its derivation.
    """

    tableau: Tableau
    weights: Floats
    roles: list[list[str]]
    underivable: dict[str, list[str]]
    winner: str
    cells: Ints


def build_tableaux(
    model: OTModel, requests: Sequence[TableauRequest], candidate_count: int
) -> list[ModelTableau]:
    """Build one tableau per request, with columns in descending order of weight.

    Each has the `candidate_count` best candidates, plus those that have a role.
    """
    space, readings = model.grammar.space, [request.reading for request in requests]
    answers = model.predict([request.word for request in requests], readings, candidate_count)
    sounds = {
        segment
        for reading in readings
        for segment in strip_stress_and_boundaries(reading.ipa.split())
    }
    closest = {
        segment: _find_closest_segment(segment, space.outputs.segments[1:], model.pair.recipient)
        for segment in sounds
    }
    roles = [
        _assign_roles(
            space.outputs,
            closest,
            request,
            [answer.ipa for answer in word_answers[:candidate_count]],
        )
        for request, word_answers in zip(requests, answers, strict=True)
    ]
    forms = [form for candidates in roles for form in candidates]
    # Derive each candidate from every donor pronunciation, and keep the lowest cost.
    form_indices, donors = pack_donor_variants(
        [reading for reading, forms in zip(readings, roles, strict=True) for _ in forms], space
    )
    derived = model.adapter.derive(donors, space.outputs.pack(forms).take(form_indices))
    order = np.lexsort((derived.costs, form_indices))
    derived = derived.select_rows(order[np.diff(form_indices[order], prepend=-1) > 0])
    is_faithful_loser = [
        candidate_roles == [FAITHFUL] and rank >= candidate_count
        for request_roles in roles
        for rank, candidate_roles in enumerate(request_roles.values())
    ]
    derived = _resyllabify_with_codas(derived, np.flatnonzero(is_faithful_loser), model)
    weight_order = np.argsort(-model.production_vector, kind="stable")
    names = np.array(model.grammar.names, object)[weight_order]
    violations = (
        model.adapter.count_cells(derived) @ model.grammar.build_violation_matrix()[:, weight_order]
    )
    syllabified = format_syllabified(derived.forms, derived.syllables, space)
    spellings = [{answer.ipa: answer.word for answer in word_answers} for word_answers in answers]

    tableaux, start, possible = [], 0, derived.is_feasible
    for request, candidates, spelling_by_form in zip(requests, roles, spellings, strict=True):
        span = np.arange(start, start + len(candidates))
        ranked = span[np.argsort(derived.costs[span], kind="stable")]
        rows = ranked[possible[ranked]].tolist()
        columns, counts = _extract_dense_rows(violations, rows)
        row_roles = [candidates[forms[row]] for row in rows]
        frequencies = [float(ATTESTED in role_names) for role_names in row_roles]
        labels = [syllabified[row] for row in rows]
        tableaux.append(
            ModelTableau(
                Tableau(request.word, labels, names[columns].tolist(), counts, frequencies),
                weights=model.production_vector[weight_order[columns]],
                roles=row_roles,
                underivable={forms[k]: candidates[forms[k]] for k in span[~possible[span]]},
                winner=spelling_by_form.get(forms[rows[0]], "") if rows else "",
                cells=_get_row(derived.cells, rows[0]) if rows else np.zeros(0, int),
            )
        )
        start += len(candidates)
    return tableaux


def _assign_roles(
    outputs: SegmentInventory,
    closest: dict[str, str],
    request: TableauRequest,
    best_forms: Sequence[str],
) -> dict[str, list[str]]:
    """Map each candidate, converted to the grammar's segments, to its roles."""
    if not request.reading.variants:
        return {}
    roles: dict[str, list[str]] = {form: [] for form in best_forms}
    faithful = " ".join(
        closest[segment] for segment in strip_stress_and_boundaries(request.reading.ipa.split())
    )
    forms_by_role = ((ATTESTED, request.attested), (FAITHFUL, [faithful]), (GIVEN, request.given))
    for role, forms in forms_by_role:
        mapped_forms = (
            [
                outputs.segments[outputs[segment]]
                for segment in strip_stress_and_boundaries(form.split())
            ]
            for form in forms
        )
        for form in dict.fromkeys(map(" ".join, mapped_forms)):
            roles.setdefault(form, []).append(role)
    return roles


def _resyllabify_with_codas(derived: Derivations, rows: Ints, model: OTModel) -> Derivations:
    """Resyllabify `rows` conventionally: ki.tab, even if ki.ta.b has a lower cost."""
    space, costs = model.grammar.space, model.adapter.costs.syllables
    classes = PairClasses(space, model.pair)
    vowelless = classes.first.onset & classes.second.syllable_initial
    forms = derived.forms.take(rows)
    min_costs, _ = syllabify(forms, costs)
    _, cells = syllabify(forms, np.where(vowelless, costs + _VOWELLESS_PENALTY, costs))
    derived.costs[rows] += (
        np.bincount(cells.row_indices, costs.ravel()[cells.values], len(rows)) - min_costs
    )
    derived.syllables.values[concatenate_ranges(derived.syllables.starts[rows], cells.lengths)] = (
        cells.values
    )
    return derived


def _find_closest_segment(segment: str, outputs: Sequence[str], recipient: Language) -> str:
    """Return `segment` if it is in `outputs`, or else the closest output segment."""
    if segment in outputs:
        return segment
    (costs,) = compute_substitution_costs([segment], outputs, recipient)
    candidates = [output for output in outputs if output != LENGTH]
    closest = min(
        candidates,
        key=lambda output: (costs[outputs.index(output)], compute_distance(segment, output)),
    )
    is_long_vowel = describe_segment(segment).vowel and describe_segment(segment).long
    return f"{closest} {LENGTH}" if is_long_vowel and LENGTH in outputs else closest


def _get_row(ragged: Ragged, row: int) -> Ints:
    return ragged.values[ragged.starts[row] : ragged.starts[row + 1]]


def _extract_dense_rows(matrix: Any, rows: Sequence[int]) -> tuple[Ints, Floats]:
    """Return the columns of CSR `matrix` that are non-empty in `rows`, and that dense submatrix."""
    row_starts = matrix.indptr[rows]
    lengths = matrix.indptr[1:][rows] - row_starts
    data_indices = concatenate_ranges(row_starts, lengths)
    columns, column_indices = np.unique(matrix.indices[data_indices], return_inverse=True)
    counts = np.zeros((len(rows), len(columns)))
    counts[np.repeat(np.arange(len(rows)), lengths), column_indices] = matrix.data[data_indices]
    return columns, counts
