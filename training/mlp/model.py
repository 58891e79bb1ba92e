"""The trained MLP model: an ensemble of one or more networks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import exp, inf, log
from operator import itemgetter
from pathlib import Path

import numpy as np

from curate.core import progress
from curate.core.archive import Archive
from curate.core.arrays import Ints
from curate.phonology.languages import Language, LanguagePair
from curate.phonology.segments import BOUNDARY, GROUPS
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.sources.cmu import PREDICTED_SOURCE
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.attested_pairs import AttestedPairs
from curate.training.mlp.alphabet import Alphabet, LetterAlphabet
from curate.training.mlp.letters import extract_donor_letters
from curate.training.mlp.settings import PRESETS, MlpSettings
from curate.training.model import Answer
from curate.training.record import TrainingRecord
from curate.transducer.encoding.inputs import UNKNOWN_SPELLING, EncodedBatch, InputEncoder
from curate.transducer.ensemble import BeamConfig, Ensemble, EnsembleVote
from curate.transducer.network.outputs import index_group_units, split_into_groups
from curate.transducer.settings import is_letter_view
from curate.transducer.threads import map_parallel
from curate.transducer.transducer import OutputCosts, Transducer

BATCH_SIZE = 1024
_TIE_TOLERANCE, _MIN_COST_GAP = 1e-6, 0.001
# Beam pruning margins, relative to the lowest cost. `_ONE_PASS_MARGIN` was tuned on dev words.
_ONE_PASS_MARGIN, _NARROW_MARGIN, _WIDE_MARGIN = 4.0, 2.5, 6.0
_TOP_PER_BEAM = 5
# Scales `letters_vote` when the output is letters, which input letters predict better than they
# predict sounds. Tuned on dev names and on French loans in Romanian.
_LETTER_OUTPUT_VOTE_FACTOR = 2.0

# Error rate in percent per epoch, by split (training or held-out) and by group.
History = dict[str, dict[str, list[float]]]


@dataclass
class MlpModel:
    """An MLP ensemble.

    Models of releases up to 0.2.0 have no `attested_pairs`. Their `pronunciations` holds the
    user-supplied IPA of their training donors.
    """

    settings: MlpSettings
    donor: Language
    encoder: InputEncoder
    alphabet: Alphabet
    transducers: list[Transducer]
    seed: int = 0
    history: History = field(default_factory=dict)
    pronunciations: dict[str, str] = field(default_factory=dict)
    trained_on: TrainingRecord | None = None
    attested_pairs: AttestedPairs | None = None

    def __repr__(self) -> str:
        # The preset name is not saved, so modified settings are reported as "custom".
        names = (name for name, settings in PRESETS.items() if settings == self.settings)
        preset, network_count = next(names, "custom"), len(self.transducers)
        return f"<MlpModel {self.pair}, preset={preset}, networks={network_count}>"

    @property
    def kind(self) -> str:
        return "mlp"

    @property
    def pair(self) -> LanguagePair:
        return LanguagePair(self.donor, self.alphabet.language)

    def predict(
        self, words: Sequence[str], readings: Sequence[TranscriptionResult], top: int
    ) -> list[list[Answer]]:
        def predict_batch(start: int) -> list[list[Answer]]:
            end = start + BATCH_SIZE
            costs_by_word = self.search_outputs(words[start:end], readings[start:end], top)
            return [list(self.decode_answers(costs, top).values()) for costs in costs_by_word]

        if len(words) <= BATCH_SIZE:
            return predict_batch(0)
        answers: list[list[Answer]] = []
        with progress.start_task("Predicting", len(words)) as advance:
            for batch_answers in map_parallel(predict_batch, range(0, len(words), BATCH_SIZE)):
                answers += batch_answers
                advance(len(batch_answers))
        return answers

    def search_outputs(
        self, words: Sequence[str], readings: Sequence[TranscriptionResult], top: int
    ) -> list[OutputCosts]:
        """Return the costs of at least `top` outputs per word, summed over its pronunciations.

        A narrow search fixes the first answer, so it and its cost do not depend on `top`. Without
        `settings.one_pass`, this applies only where the networks are unanimous.
        """
        beam, one_pass = self.settings.beam, self.settings.one_pass
        costs_by_word, best_output_by_word = [], {}
        for word_index, votes in enumerate(
            self._collect_votes(words, readings, self._narrow_search)
        ):
            costs_by_word.append(costs := _marginalise_votes(votes))
            if costs and (one_pass or (len(votes) == 1 and votes[0].is_unanimous)):
                best_output_by_word[word_index] = min(costs, key=costs.__getitem__)
        pending_indices = [
            word_index
            for word_index in range(len(words))
            if top > 1 or word_index not in best_output_by_word
        ]
        beam_factor = -(-top // _TOP_PER_BEAM)
        margin = _WIDE_MARGIN + 2 * log(beam_factor)
        wide_search = BeamConfig(beam * beam_factor, margin, margin + 1)
        wide_votes = self._collect_votes(
            [words[k] for k in pending_indices], [readings[k] for k in pending_indices], wide_search
        )
        for word_index, votes in zip(pending_indices, wide_votes, strict=True):
            costs = _marginalise_votes(votes)
            if word_index in best_output_by_word:
                best_cost = costs_by_word[word_index][best_output_by_word[word_index]]
                costs = {
                    output: max(cost, best_cost + _MIN_COST_GAP) for output, cost in costs.items()
                }
                costs[best_output_by_word[word_index]] = best_cost
            costs_by_word[word_index] = costs
        return costs_by_word

    def decode_answers(self, costs: OutputCosts, top: int) -> dict[str, Answer]:
        """Return the `top` best distinct spellings, plus ties with the last, keyed by output."""
        answers: dict[str, Answer] = {}
        spellings, last_cost = set[str](), -inf
        for output, cost in sorted(costs.items(), key=itemgetter(1)):
            if len(answers) >= top and cost > last_cost + _TIE_TOLERANCE:
                break
            word, ipa = self.alphabet.decode(output)
            if word not in spellings:
                spellings.add(word)
                last_cost = cost
                answers[output] = Answer(word, ipa, max(0.0, last_cost))
        return answers

    def compute_costs(
        self,
        words: Sequence[str],
        readings: Sequence[TranscriptionResult],
        loans: Sequence[Sequence[str]],
    ) -> list[float]:
        outputs = [self.alphabet.encode(loan) or "" for loan in loans]
        ipa = [reading.ipa for reading in readings]
        letters, costs = self.extract_letters(words, ipa), np.full(len(words), inf)
        for ensemble, rows in self._assign_ensembles(letters):
            valid_rows = [row for row in rows if outputs[row] and ipa[row]]
            for start in range(0, len(valid_rows), BATCH_SIZE):
                batch = valid_rows[start : start + BATCH_SIZE]
                encoded = self.encoder([letters[k] for k in batch], [ipa[k] for k in batch])
                costs[batch] = ensemble.score_outputs(encoded, [outputs[k] for k in batch])
        return [float(cost) for cost in costs]

    def predict_groups(self, encoded: EncodedBatch) -> Ints:
        """Return the head, consonant and vowel predicted per input segment; -1 if no answer.

        The paper's network takes each group's argmax. Other networks use their best output's path.
        """
        inputs, segments = encoded.get_inputs("sounds"), self.alphabet.segments
        primary_transducer, starts = self.transducers[0], inputs.symbols.starts
        predicted = np.full((starts[-1], len(GROUPS)), -1)
        writes_sounds = not isinstance(self.alphabet, LetterAlphabet)
        if self.settings.joint or self.settings.history or not writes_sounds:
            votes = self._build_ensemble(include_letter_views=True).decode(
                encoded, self._narrow_search
            )
            best_outputs = [min(costs, key=costs.__getitem__, default="") for costs, _ in votes]
            for start, path in zip(
                starts, primary_transducer.find_paths(inputs, best_outputs), strict=False
            ):
                chunks = self.alphabet.to_sound_chunks([choice.chunk for choice in path])
                for position, chunk in enumerate(chunks, start):
                    predicted[position] = split_into_groups(chunk, segments)
        else:
            group, segment = np.array(list(index_group_units(segments))).T
            activations = primary_transducer.network.compute_outputs(inputs.slots)[:, : len(group)]
            for group_index in range(len(GROUPS)):
                in_group = group == group_index
                predicted[:, group_index] = segment[in_group][
                    activations[:, in_group].argmax(axis=1)
                ]
        edges = [*starts[:-1], *(starts[1:] - 1)] if self.encoder.edges else []
        return np.delete(predicted, np.array(edges, int), axis=0)

    def explain(self, word: str, reading: TranscriptionResult) -> str:
        from curate.training.mlp.explain import explain_prediction

        return explain_prediction(self, word, reading)

    def sample_donor_spellings(self) -> list[str]:
        return self.attested_pairs.sample_donors() if self.attested_pairs else self.encoder.letters

    def extract_letters(self, words: Sequence[str], ipa: Sequence[str]) -> list[str]:
        """Normalise donor `words` for the encoder."""
        pronouncer = Pronouncer(self.donor)
        known_letters = self.encoder.letters if self.settings.accents else ()
        return [
            extract_donor_letters(*word_and_ipa, pronouncer, known_letters)
            for word_and_ipa in zip(words, ipa, strict=True)
        ]

    @property
    def reads_sounds(self) -> bool:
        """Whether the first network iterates over segments, which `predict_groups` requires."""
        return not is_letter_view(self.settings.networks[0])

    @cached_property
    def pronunciations_by_key(self) -> dict[str, str]:
        return {self.donor.to_key(word): ipa for word, ipa in self.pronunciations.items()}

    def save(self, path: str | Path) -> None:
        self.to_archive().save(Path(path))

    def to_archive(self) -> Archive:
        from curate.training.mlp.serialization import to_archive

        return to_archive(self)

    @property
    def _narrow_search(self) -> BeamConfig:
        if self.settings.one_pass:
            return BeamConfig(-(-self.settings.beam // 2), _ONE_PASS_MARGIN, _ONE_PASS_MARGIN + 1)
        return BeamConfig(self.settings.beam, _NARROW_MARGIN, _NARROW_MARGIN)

    def _collect_votes(
        self, words: Sequence[str], readings: Sequence[TranscriptionResult], search: BeamConfig
    ) -> list[list[EnsembleVote]]:
        """Return, for each word, one vote per pronunciation."""
        variants = list(map(self._select_variants, readings))
        word_indices = [
            word_index for word_index, word_variants in enumerate(variants) for _ in word_variants
        ]
        ipa = [variant for word_variants in variants for variant in word_variants]
        letters = self.extract_letters([words[word_index] for word_index in word_indices], ipa)
        votes: list[list[EnsembleVote]] = [[] for _ in words]
        for ensemble, rows in self._assign_ensembles(letters):
            encoded = self.encoder([letters[row] for row in rows], [ipa[row] for row in rows])
            for row, vote in zip(rows, ensemble.decode(encoded, search), strict=True):
                votes[word_indices[row]].append(vote)
        return votes

    def _select_variants(self, reading: TranscriptionResult) -> Sequence[str]:
        """Return the pronunciations of `reading` to marginalise over."""
        if len(reading.variants) < 2 or not self.settings.one_pass:
            return reading.variants
        # A second pronunciation predicted from the letters adds nothing to the letter networks.
        if reading.source == PREDICTED_SOURCE:
            return [reading.ipa]
        # Variants with another word count (US as two letters or as one word) are different words.
        boundary_count = reading.ipa.count(BOUNDARY)
        return [ipa for ipa in reading.variants if ipa.count(BOUNDARY) == boundary_count]

    def _build_ensemble(self, *, include_letter_views: bool) -> Ensemble:
        view_by_index = {
            index: view
            for index, view in enumerate(self.settings.networks[: len(self.transducers)])
            if include_letter_views or not is_letter_view(view)
        }
        transducers = [self.transducers[index] for index in view_by_index]
        letters_vote = self.settings.letters_vote
        if isinstance(self.alphabet, LetterAlphabet):
            letters_vote *= _LETTER_OUTPUT_VOTE_FACTOR
        return Ensemble(list(view_by_index.values()), transducers, letters_vote)

    def _assign_ensembles(self, letters: Sequence[str]) -> list[tuple[Ensemble, list[int]]]:
        """Pair each ensemble with its rows. Rows without letters use only the sound networks."""
        rows_with_letters = [row for row, word in enumerate(letters) if word != UNKNOWN_SPELLING]
        rows_without_letters = [row for row, word in enumerate(letters) if word == UNKNOWN_SPELLING]
        assignments = [
            (self._build_ensemble(include_letter_views=True), rows_with_letters),
            (self._build_ensemble(include_letter_views=False), rows_without_letters),
        ]
        return [(ensemble, rows) for ensemble, rows in assignments if rows and ensemble.views]


def from_archive(archive: Archive) -> MlpModel:
    from curate.training.mlp import serialization

    return serialization.from_archive(archive)


def _marginalise_votes(votes: Sequence[EnsembleVote]) -> OutputCosts:
    """Return each output's cost under a uniform prior over the pronunciations of `votes`."""
    if len(votes) == 1:
        return votes[0].costs
    total: OutputCosts = {}
    for vote in votes:
        for output, cost in vote.costs.items():
            low, high = sorted([total.get(output, inf), cost + log(len(votes))])
            total[output] = low - log(1 + exp(low - high))
    return total
