"""Grapheme-to-phoneme conversion with an ensemble of letter-view transducers."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.core import progress
from curate.core.archive import Archive
from curate.core.arrays import Numbering, pack
from curate.phonology.sound_change.letter_alignment import fit_letter_model
from curate.transducer.decoding.automata import build_unconstrained_automaton
from curate.transducer.encoding.inputs import EncodedBatch, InputEncoder, sample_evenly
from curate.transducer.encoding.tracks import build_letter_track
from curate.transducer.ensemble import BeamConfig, Ensemble
from curate.transducer.network.examples import AlignedTrainingSet
from curate.transducer.network.fit import EpochResult, fit
from curate.transducer.settings import NetworkSettings
from curate.transducer.threads import limit_kernel_blas_threads, map_parallel
from curate.transducer.transducer import Transducer, load_transducer

_ALIGNMENT_SAMPLE_SIZE = 10_000
_BATCH_SIZE = 512
# Outputs within this cost of the best are kept as variants, up to the maximum count.
_MAX_VARIANT_COUNT, _VARIANT_COST_MARGIN = 3, 1.5
_BEAM_MARGIN, _MISSING_PENALTY = 3.5, 4.5


def to_nfd(word: str) -> str:
    """Return `word` in NFD, which separates accents and splits Hangul into jamo."""
    return unicodedata.normalize("NFD", word)


@dataclass(frozen=True)
class LearnedG2P:
    encoder: InputEncoder
    segments: list[str]
    transducers: list[Transducer]

    def __call__(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """Return each word's most probable pronunciations, best first, as space-separated IPA."""
        batches = [
            words[start : start + _BATCH_SIZE] for start in range(0, len(words), _BATCH_SIZE)
        ]
        if len(batches) == 1:
            return self._transcribe(words)
        variants: list[tuple[str, ...]] = []
        with progress.start_task("Predicting pronunciations", len(words)) as advance:
            for batch_variants in map_parallel(self._transcribe, batches):
                variants += batch_variants
                advance(len(batch_variants))
        return variants

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset(self.encoder.letters)

    def to_header(self) -> dict[str, Any]:
        return {"letters": self.encoder.letters, "segments": self.segments}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        array_groups = (
            transducer.to_arrays(f"{k}_") for k, transducer in enumerate(self.transducers)
        )
        return {name: array for arrays in array_groups for name, array in arrays.items()}

    def _transcribe(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        settings = self.encoder.settings
        ensemble = Ensemble(settings.networks, self.transducers)
        spaced = [f"{segment} " for segment in self.segments]
        variants = []
        search = BeamConfig(settings.beam, _BEAM_MARGIN, _MISSING_PENALTY)
        for costs, _ in ensemble.decode(_encode_words(self.encoder, words), search):
            best = sorted(costs, key=costs.__getitem__)[:_MAX_VARIANT_COUNT]
            within_margin = [
                output for output in best if costs[output] <= costs[best[0]] + _VARIANT_COST_MARGIN
            ]
            variants.append(tuple([output.translate(spaced)[:-1] for output in within_margin]))
        return variants


def train_g2p(
    lexicon: Mapping[str, Sequence[Sequence[str]]], settings: NetworkSettings, label: str
) -> LearnedG2P:
    """Train on `lexicon`, which maps words to segment lists. Every word has equal total weight."""
    words = [word for word, pronunciations in lexicon.items() for _ in pronunciations]
    weights = np.array(
        [1 / len(pronunciations) for pronunciations in lexicon.values() for _ in pronunciations]
    )
    numbering = Numbering([""])
    sounds = pack(list(chain.from_iterable(lexicon.values())), numbering)
    segments = list(numbering)
    encoder = InputEncoder(settings, [""], ["", *sorted(set("".join(words)))], edges=False)
    inputs = _encode_words(encoder, words).get_inputs("letters")
    sample = sample_evenly(len(words), _ALIGNMENT_SAMPLE_SIZE)
    spelling = fit_letter_model(
        inputs.symbols.take(sample), encoder.letters, sounds.take(sample), segments
    )
    ends = spelling.compute_run_ends(inputs.symbols, sounds, len(segments))
    examples = AlignedTrainingSet(inputs, len(encoder.letters), sounds, segments, ends, weights)
    automaton = build_unconstrained_automaton(len(segments))

    def start_training(seed: int, view: str) -> Iterator[EpochResult]:
        rng = np.random.default_rng(seed)
        return fit(examples, encoder.initialize_embeddings(rng), automaton, settings, view, rng)

    runs = [start_training(seed, view) for seed, view in enumerate(settings.networks)]
    with progress.start_task(label, settings.epochs) as advance, limit_kernel_blas_threads():
        for _ in range(settings.epochs):
            epochs: list[EpochResult] = list(map_parallel(next, runs))
            advance(1)
    return LearnedG2P(encoder, segments, [epoch.transducer for epoch in epochs])


def load_g2p(archive: Archive, settings: NetworkSettings) -> LearnedG2P:
    views = enumerate(settings.networks)
    return LearnedG2P(
        InputEncoder(settings, [""], archive.header["letters"], edges=False),
        archive.header["segments"],
        [load_transducer(archive.arrays, f"{k}_", settings, view) for k, view in views],
    )


def _encode_words(encoder: InputEncoder, words: Sequence[str]) -> EncodedBatch:
    inputs = encoder.build_letter_inputs(
        build_letter_track(words, boundaries=encoder.settings.boundaries)
    )
    return EncodedBatch({"letters": inputs}, np.zeros(0, int))
