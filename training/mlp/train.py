"""Training of an MLP ensemble on aligned pairs."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.core import progress
from curate.core.arrays import Ints
from curate.core.threads import get_thread_count
from curate.phonology.languages import LanguagePair
from curate.phonology.segments import GROUPS
from curate.pronunciation.pronouncer import Pronouncer
from curate.training.attested_pairs import build_attested_pairs
from curate.training.mlp.alphabet import LetterAlphabet
from curate.training.mlp.groups import GroupEvaluator, compute_group_error_rates
from curate.training.mlp.letters import extract_donor_letters
from curate.training.mlp.model import MlpModel
from curate.training.mlp.settings import MlpSettings
from curate.training.mlp.targets import (
    OutputTargets,
    align_letters,
    build_output_automaton,
    learn_targets,
)
from curate.training.record import build_training_record
from curate.transducer.encoding.inputs import (
    UNKNOWN_SPELLING,
    EncodedBatch,
    InputEncoder,
    fit_encoder,
    sample_evenly,
)
from curate.transducer.encoding.relatives import build_analogy_index
from curate.transducer.network.examples import AlignedTrainingSet
from curate.transducer.network.fit import EpochResult, fit
from curate.transducer.network.outputs import index_output_chunks
from curate.transducer.settings import is_backward, is_letter_view
from curate.transducer.threads import limit_kernel_blas_threads
from curate.transducer.transducer import Transducer

# Prefixes and suffixes are modelled if at least this fraction of the pairs has one.
_MIN_AFFIXED_FRACTION = 0.03
# The held-out error of each epoch is measured on at most this many rows.
_MAX_VALIDATION_ROWS = 1_000


class ValidationSet(NamedTuple):
    """Held-out `rows` evaluated after each epoch. `split` is their key in the model's history."""

    split: str
    rows: pd.DataFrame


class MlpTrainer:
    """The state of one training run. Its networks can be trained in separate threads."""

    @progress.track_task("Encoding the training pairs")
    def __init__(
        self,
        rows: pd.DataFrame,
        validation_set: ValidationSet,
        pair: LanguagePair,
        settings: MlpSettings,
        seed: int,
    ) -> None:
        affixed_fraction = ((rows["prefix"] != "") | (rows["suffix"] != "")).mean()
        edges = settings.joint and bool(affixed_fraction >= _MIN_AFFIXED_FRACTION)
        alphabet, self._targets = learn_targets(rows, pair.recipient, settings, edges)

        donors, self._ipa = rows["donor"].tolist(), rows["donor_ipa"].tolist()
        known_letters = None if settings.accents else ()
        pronouncer = Pronouncer(pair.donor)
        donors_with_ipa = zip(donors, self._ipa, strict=True)
        words = [
            extract_donor_letters(donor, ipa, pronouncer, known_letters)
            for donor, ipa in donors_with_ipa
        ]
        encoder = fit_encoder(words, self._ipa, pair.donor.inventory.split(), settings, edges)
        if settings.relatives and settings.letters:
            encoder = _add_relatives(encoder, words, self._ipa, self._targets)
        self._encoded = encoder(words, self._ipa, training=True)
        keys = list(map(pair.donor.to_key, donors))
        row_counts = Counter(keys)
        self._weights = np.array([1 / row_counts[key] for key in keys])

        self.model = MlpModel(
            settings,
            pair.donor,
            encoder,
            alphabet,
            transducers=[],
            seed=seed,
            history={
                split: {group: [] for group in GROUPS} for split in ("train", validation_set.split)
            },
        )
        self._rows = rows
        self._validation_split = validation_set.split
        sample = validation_set.rows.iloc[
            sample_evenly(len(validation_set.rows), _MAX_VALIDATION_ROWS)
        ]
        self._evaluator = GroupEvaluator(self.model, sample)
        self._transducers: dict[int, Transducer] = {}

    def train_network(self, network_index: int) -> Iterator[None]:
        """Train one network, yielding after each epoch."""
        for epoch in self._iter_epochs(network_index, self.model.settings.networks[network_index]):
            self._transducers[network_index] = epoch.transducer
            if network_index == 0:
                self._record_errors(epoch)
            yield

    def index_pairs(self) -> None:
        """Store the training pairs, and the record of their words, in the model."""
        self.model.trained_on = build_training_record(self._rows, self.model.pair)
        self.model.attested_pairs = build_attested_pairs(self._rows, self.model.donor)

    def build_model(self) -> MlpModel:
        transducers = [self._transducers[index] for index in sorted(self._transducers)]
        return replace(self.model, transducers=transducers)

    def _record_errors(self, epoch: EpochResult) -> None:
        primary_model = replace(self.model, transducers=[epoch.transducer])
        for group, error in zip(GROUPS, epoch.errors, strict=True):
            self.model.history["train"][group].append(error)
        for group, error in compute_group_error_rates(
            self._evaluator.count_errors(primary_model)
        ).items():
            self.model.history[self._validation_split][group].append(error)

    def _iter_epochs(self, network_index: int, view: str) -> Iterator[EpochResult]:
        model, encoder = self.model, self.model.encoder
        loans, ends = self._targets
        symbols, slots_without_letters = encoder.sounds, None
        if is_letter_view(view):
            symbols, ends = encoder.letters, _to_letter_ends(ends, self._encoded)
            if isinstance(model.alphabet, LetterAlphabet):
                donors = self._encoded.get_inputs(view).symbols
                ends = align_letters(donors, symbols, OutputTargets(loans, ends), model.alphabet)
        elif model.settings.letters:
            slots_without_letters = (
                encoder([UNKNOWN_SPELLING] * len(self._ipa), self._ipa).get_inputs(view).slots
            )
        inputs, sounds = self._encoded.get_inputs(view), model.alphabet.symbol_sounds
        words = AlignedTrainingSet(
            inputs, len(symbols), loans, sounds, ends, self._weights, slots_without_letters
        )
        automaton = build_output_automaton(model.alphabet, loans, is_backward(view))
        rng = np.random.default_rng([model.seed, network_index])
        yield from fit(
            words, encoder.initialize_embeddings(rng), automaton, model.settings, view, rng
        )


def run_trainers(trainers: Sequence[MlpTrainer]) -> list[MlpModel]:
    """Run `trainers`, which must share their settings, in parallel."""
    settings, is_cancelled = trainers[0].model.settings, threading.Event()
    runs = [
        trainer.train_network(network_index)
        for trainer in trainers
        for network_index in range(len(settings.networks))
    ]

    def run_epochs(epochs: Iterator[None]) -> None:
        for _ in epochs:
            if is_cancelled.is_set():
                return
            advance(1)

    with (
        progress.start_task("Training", settings.epochs * len(runs)) as advance,
        limit_kernel_blas_threads(),
    ):
        pool = ThreadPoolExecutor(get_thread_count())
        try:
            # The thread whose network finishes first indexes the pairs.
            futures = [pool.submit(run_epochs, epochs) for epochs in runs]
            futures += [pool.submit(trainer.index_pairs) for trainer in trainers]
            for future in as_completed(futures):
                future.result()
        finally:
            is_cancelled.set()
            pool.shutdown(cancel_futures=True)
    return [trainer.build_model() for trainer in trainers]


def _to_letter_ends(ends: Ints, encoded: EncodedBatch) -> Ints:
    """Convert per-sound chunk end offsets to per-letter offsets."""
    return np.append(0, ends)[encoded.ends]


def _add_relatives(
    encoder: InputEncoder, words: list[str], ipa: list[str], targets: OutputTargets
) -> InputEncoder:
    _, letter_track = encoder.build_tracks(words, ipa)
    _, chunk_ids = index_output_chunks(
        targets.loans, _to_letter_ends(targets.ends, encoder(words, ipa))
    )
    relatives = build_analogy_index(
        letter_track, encoder.encode_letters(letter_track).values, chunk_ids
    )
    return replace(encoder, relatives=relatives)
