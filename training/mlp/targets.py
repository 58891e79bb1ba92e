"""Training targets: the output chunk for each donor position of an aligned table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.core.arrays import Ints, Numbering, Ragged, compute_offsets, pack, pack_tokens
from curate.phonology.languages import Language
from curate.phonology.segments import EMPTY, GROUPS
from curate.phonology.sound_change.letter_alignment import fit_letter_model
from curate.training.mlp.alphabet import (
    Alphabet,
    LetterAlphabet,
    SoundAlphabet,
    build_sound_alphabet,
)
from curate.training.mlp.settings import MlpSettings
from curate.training.orthography import SpellingCorpus, learn_orthography
from curate.training.scripts import get_letter_class
from curate.transducer.decoding.automata import (
    Automaton,
    build_bigram_automaton,
    build_spelling_automaton,
)
from curate.transducer.encoding.inputs import sample_evenly
from curate.transducer.encoding.tracks import EDGES
from curate.transducer.network.outputs import index_output_chunks

_MAX_ALIGNMENT_WORDS = 10_000


class OutputTargets(NamedTuple):
    """`loans` holds symbol indices; `ends` is the end offset of each donor position's chunk."""

    loans: Ragged
    ends: Ints


def learn_targets(
    rows: pd.DataFrame, recipient: Language, settings: MlpSettings, edges: bool
) -> tuple[Alphabet, OutputTargets]:
    """Choose a sound or a letter alphabet for `recipient`, and encode the targets in it."""
    words, ipa = rows["recipient"].tolist(), rows["recipient_ipa"].tolist()
    orthography = learn_orthography(recipient, words, ipa)
    if settings.phonemic or not (settings.spelling and orthography.rules):
        sound_symbols = build_sound_alphabet(ipa, recipient, orthography, settings.phonemic)
        return sound_symbols, build_sound_targets(
            rows, sound_symbols, Numbering(sound_symbols.segments), edges
        )

    corpus = SpellingCorpus.from_words(recipient, words, ipa)
    reading_rules = corpus.learn_reading_rules(orthography.table)
    letter_alphabet = LetterAlphabet(
        recipient, corpus.sound_names, orthography, corpus.letter_names, reading_rules
    )
    sizes = _compute_chunk_sizes(rows)
    letter_ends = np.append(0, corpus.compute_letter_ends(corpus.learn_spelling(orthography.table)))
    ends = letter_ends[np.cumsum(sizes.values)]
    if not edges:
        # Merge a prefix or suffix into the adjacent position.
        suffixes = sizes.starts[1:] - 1
        ends[suffixes - 1] = ends[suffixes]
        ends = np.delete(ends, _get_edge_positions(sizes))
    return letter_alphabet, OutputTargets(corpus.letters, ends)


def build_sound_targets(
    rows: pd.DataFrame, alphabet: Alphabet, segment_ids: Numbering[str], edges: bool
) -> OutputTargets:
    """Build targets from the group columns; `edges` adds prefix and suffix positions."""
    sizes = _compute_chunk_sizes(rows)
    segments = pack(
        [alphabet.normalise_segments(" ".join(rows["recipient_ipa"].tolist()).split())], segment_ids
    )
    is_kept = np.ones(len(sizes.values), bool)
    if not edges:
        is_kept[_get_edge_positions(sizes)] = False
    is_output = (segments.values > 0) & np.repeat(is_kept, sizes.values)
    bounds = compute_offsets(is_output.astype(int))[compute_offsets(sizes.values)]
    return OutputTargets(
        Ragged(segments.values[is_output], bounds[sizes.starts]), bounds[1:][is_kept]
    )


def align_letters(
    donors: Ragged, letters: list[str], sound_alignment: OutputTargets, alphabet: LetterAlphabet
) -> Ints:
    """Return each donor letter's chunk end offset, by EM initialised from `sound_alignment`.

    `sound_alignment` depends on both sides' pronunciations, which are only predicted for names.
    """
    loans, names = sound_alignment.loans, alphabet.letters
    chunks, chunk_ids = index_output_chunks(*sound_alignment)
    expected = {}
    for letter_id, letter in enumerate(letters):
        if len(letter_chunk_ids := chunk_ids[donors.values == letter_id]):
            expected[letter] = [
                names[symbol] for symbol in chunks[np.bincount(letter_chunk_ids).argmax()]
            ]
    # Exclude the edge symbols, or EM would align them with the word's first and last letters.
    is_letter = ~np.isin(letters, EDGES)[donors.values]
    letter_offsets = compute_offsets(is_letter.astype(int))
    words = Ragged(donors.values[is_letter], letter_offsets[donors.starts])
    sample = sample_evenly(len(words.lengths), _MAX_ALIGNMENT_WORDS)
    model = fit_letter_model(
        words.take(sample), letters, loans.take(sample), names, expected=expected
    )
    ends: Ints = np.append(0, model.compute_run_ends(words, loans, len(names)))[letter_offsets[1:]]
    return ends


def build_output_automaton(alphabet: Alphabet, loans: Ragged, backward: bool) -> Automaton:
    """Return an automaton that accepts the well-formed outputs of `alphabet`."""
    if isinstance(alphabet, SoundAlphabet):
        orthography = alphabet.orthography
        syllables = {} if orthography.rules else orthography.table
        geminates = bool(orthography.geminate)
        return build_spelling_automaton(
            alphabet.segments, syllables, geminates=geminates, backward=backward
        )
    classes = pack([["edge", *map(get_letter_class, alphabet.letters[1:])]], Numbering()).values
    return build_bigram_automaton(loans, classes, backward=backward)


def _compute_chunk_sizes(rows: pd.DataFrame) -> Ragged:
    """Return, per row, the segment counts of the prefix, each position and the suffix."""
    groups = [pack_tokens(rows[group].tolist(), Numbering([EMPTY])) for group in GROUPS]
    inner_sizes = np.count_nonzero([group.values for group in groups], axis=0)
    position_counts = groups[0].lengths
    sizes = Ragged(
        np.zeros(len(inner_sizes) + 2 * len(rows), int), compute_offsets(position_counts + 2)
    )
    affixes = rows["prefix"].tolist() + rows["suffix"].tolist()
    is_edge = np.zeros(len(sizes.values), bool)
    is_edge[_get_edge_positions(sizes)] = True
    sizes.values[~is_edge] = inner_sizes
    sizes.values[_get_edge_positions(sizes)] = [len(affix.split()) for affix in affixes]
    return sizes


def _get_edge_positions(words: Ragged) -> Ints:
    """Return every word's first position, followed by every word's last position."""
    return np.concatenate([words.starts[:-1], words.starts[1:] - 1])
