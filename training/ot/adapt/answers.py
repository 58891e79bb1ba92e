"""Predict the best loanword candidates for donor words, in the recipient's orthography."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints, Ragged
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.model import Answer
from curate.training.orthography import LearnedOrthography
from curate.training.ot.adapt.adapter import Adapter
from curate.training.ot.grammar.space import CellSpace

# The beam width is `top` plus this value. Up to half of the extra forms are also spelled.
_EXTRA_BEAM_WIDTH = 12
# If tied forms may fill the beam, its width is multiplied, up to the maximum.
_BEAM_GROWTH_FACTOR, _MAX_BEAM_WIDTH = 4, 1_024
_BATCH_SIZE = 1_000
_TIE_TOLERANCE = 1e-6


class _ScoredForm(NamedTuple):
    segments: list[str]
    cost: float


def pack_donor_variants(
    readings: Sequence[TranscriptionResult], space: CellSpace
) -> tuple[Ints, Ragged]:
    """Return the index in `readings` of each pronunciation variant, and the packed variants."""
    word_indices = np.repeat(
        np.arange(len(readings)), [len(reading.variants) for reading in readings]
    )
    return word_indices, space.inputs.pack(ipa for reading in readings for ipa in reading.variants)


class LoanwordPredictor:
    def __init__(self, adapter: Adapter, orthography: LearnedOrthography) -> None:
        self._adapter, self._orthography = adapter, orthography
        learned = orthography.rules.defaults.values() if orthography.rules else ()
        chunks = [*orthography.table.values(), *learned, orthography.geminate]
        self._letters = _get_letters("".join(chunks))

    def predict(self, readings: Sequence[TranscriptionResult], top: int) -> list[list[Answer]]:
        """Return the `top` best predictions for each of `readings`, plus ties with the last."""
        predictions = []
        for start in range(0, len(readings), _BATCH_SIZE):
            batch = readings[start : start + _BATCH_SIZE]
            for reading, forms in zip(
                batch, self._generate_ranked_forms(batch, top + _EXTRA_BEAM_WIDTH), strict=True
            ):
                predictions.append(
                    self._spell_forms(self._add_tied_forms(reading, forms, top), top)
                )
        return predictions

    def _generate_ranked_forms(
        self, readings: Sequence[TranscriptionResult], width: int
    ) -> list[list[_ScoredForm]]:
        """Return the feasible forms for each of `readings`, in ascending order of cost."""
        space = self._adapter.space
        word_indices, donors = pack_donor_variants(readings, space)
        donor_indices, forms = self._adapter.generate(donors, width)
        derived = self._adapter.derive(donors.take(donor_indices), forms)
        order = np.argsort(derived.costs, kind="stable")
        order = order[derived.is_feasible[order]]
        ranked: list[list[_ScoredForm]] = [[] for _ in readings]
        for word_index, segments, cost in zip(
            word_indices[donor_indices[order]].tolist(),
            space.outputs.unpack(forms.take(order)),
            derived.costs[order].tolist(),
            strict=True,
        ):
            ranked[word_index].append(_ScoredForm(segments, cost))
        return ranked

    def _add_tied_forms(
        self, reading: TranscriptionResult, forms: list[_ScoredForm], top: int
    ) -> list[_ScoredForm]:
        width, widened_forms = top + _EXTRA_BEAM_WIDTH, forms
        while (
            len(widened_forms) >= width
            and widened_forms[width - 1].cost <= forms[top - 1].cost + _TIE_TOLERANCE
        ):
            width *= _BEAM_GROWTH_FACTOR
            if width > _MAX_BEAM_WIDTH:
                break
            (widened_forms,) = self._generate_ranked_forms([reading], width)
        if widened_forms is forms:
            return forms
        cutoff_cost = forms[top - 1].cost
        tied = [form for form in widened_forms if abs(form.cost - cutoff_cost) <= _TIE_TOLERANCE]
        return sorted([*forms, *tied], key=lambda form: form.cost)

    def _spell_forms(self, forms: Sequence[_ScoredForm], top: int) -> list[Answer]:
        """Spell `forms`. Those with letters outside the orthography are only a fallback."""
        writable: dict[str, Answer] = {}
        unwritable: dict[str, Answer] = {}
        last_cost = np.inf
        for segments, cost in forms:
            is_full = (
                len(writable) >= top
                or len(writable) + len(unwritable) >= top + _EXTRA_BEAM_WIDTH // 2
            )
            if is_full and cost > last_cost + _TIE_TOLERANCE:
                break
            word = self._orthography(segments)
            target = writable if self._letters >= _get_letters(word) else unwritable
            target.setdefault(word, Answer(word, " ".join(segments), cost))
            last_cost = cost
        ranked = list((writable or unwritable).values())
        if len(ranked) <= top:
            return ranked
        return [
            prediction
            for prediction in ranked
            if prediction.cost <= ranked[top - 1].cost + _TIE_TOLERANCE
        ]


def _get_letters(text: str) -> set[str]:
    return set(unicodedata.normalize("NFD", text))
