"""Finite automata over segments that constrain the beam search's outputs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools, Ints, Numbering, Ragged
from curate.phonology.features import LENGTH, is_vowel

Syllable = tuple[str, ...]
# The state between syllables in which the word cannot end.
_NON_FINAL: Syllable = ("",)
# An unobserved bigram is forbidden if its expected count reaches this threshold. Word-medial gaps
# with lower expected counts are mostly accidental.
_MIN_EXPECTED_COUNT_AT_EDGE, _MIN_EXPECTED_COUNT_MEDIAL = 5.0, 50.0


class Automaton(NamedTuple):
    """`transitions[state, segment]` is the next state, or -1. `final` marks accepting states."""

    transitions: Ints
    final: Bools


def build_spelling_automaton(
    segments: Sequence[str], spellings: Iterable[str], *, geminates: bool, backward: bool
) -> Automaton:
    """Build an automaton that accepts, from state 0, the words that `spellings` can spell."""
    # The state after each complete syllable. No word starts with a geminate.
    state_after_syllable: dict[Syllable, Syllable] = {}
    for syllable, geminate in _iter_syllables(segments, spellings, geminates):
        ordered = syllable[::-1] if backward else syllable
        state_after_syllable[ordered] = _NON_FINAL if backward and geminate else ()
        if backward or not geminate:
            state_after_syllable[_NON_FINAL + ordered] = state_after_syllable[ordered]
    successors = {
        syllable[:end]: {syllable[:end]}
        for syllable in state_after_syllable
        for end in range(1, len(syllable))
    }
    for syllable, successor in state_after_syllable.items():
        successors.setdefault(syllable, set()).add(successor)
    # Subset construction: a state is a set of syllable prefixes.
    states = [frozenset([_NON_FINAL])]
    state_ids = Numbering(states)
    transitions = []
    for state in states:
        row = []
        for segment in segments:
            next_state = frozenset(
                successor
                for prefix in state
                for successor in successors.get((*prefix, segment), ())
            )
            if next_state and next_state not in state_ids:
                states.append(next_state)
            row.append(state_ids[next_state] if next_state else -1)
        transitions.append(row)
    return Automaton(np.array(transitions, np.int32), np.array([() in state for state in states]))


def _iter_syllables(
    segments: Sequence[str], spellings: Iterable[str], geminates: bool
) -> Iterator[tuple[Syllable, bool]]:
    """Yield each spellable unit, and whether it starts with a geminate."""
    inventory = set(segments) - {""}
    entries = {entry for ipa in spellings if inventory.issuperset(entry := tuple(ipa.split()))}
    entries |= {(name,) for name in inventory.difference(*entries)}
    for entry in sorted(entries - {(LENGTH,)}):
        long = [(*entry, LENGTH)] if is_vowel(entry[-1]) else []
        for syllable in [entry, *long]:
            yield syllable, False
            if geminates and len(entry) > 1 and not is_vowel(entry[0]):
                yield (entry[0], *syllable), True


def build_bigram_automaton(words: Ragged, classes: Ints, *, backward: bool) -> Automaton:
    """Build an automaton that accepts words whose bigrams, edges included, fit those of `words`.

    An unobserved bigram is allowed if its pair of `classes` was observed and its expected count is
    below the threshold. Symbol 0 is the word boundary, and a state is the previous symbol.
    """
    text = np.insert(words.values, words.starts, 0)
    before, after = (text[1:], text[:-1]) if backward else (text[:-1], text[1:])
    observed = np.zeros((len(classes), len(classes)), bool)
    observed[before, after] = True
    counts = np.bincount(before, minlength=len(classes))
    min_expected_counts = np.full(observed.shape, _MIN_EXPECTED_COUNT_MEDIAL)
    min_expected_counts[0, :] = _MIN_EXPECTED_COUNT_AT_EDGE
    min_expected_counts[:, 0] = _MIN_EXPECTED_COUNT_AT_EDGE
    is_accidental_gap = np.outer(counts, counts) / len(before) < min_expected_counts
    observed_class_pairs = np.zeros((classes.max() + 1, classes.max() + 1), bool)
    observed_class_pairs[classes[before], classes[after]] = True
    may_follow = observed | (is_accidental_gap & observed_class_pairs[np.ix_(classes, classes)])
    transitions = np.where(may_follow, np.arange(len(classes), dtype=np.int32), -1)
    transitions[:, 0] = -1
    return Automaton(transitions.astype(np.int32), may_follow[:, 0].copy())


def build_unconstrained_automaton(segment_count: int) -> Automaton:
    """Build an automaton that accepts every non-empty word."""
    return Automaton(np.ones((2, segment_count), np.int32), np.array([False, True]))


def build_exact_automaton(
    words: Sequence[Sequence[int]], segment_count: int
) -> tuple[Automaton, Ints]:
    """Return an automaton and, for each word, the start state that accepts only that word."""
    start_states = np.cumsum([0, *(len(word) + 1 for word in words)])
    transitions = np.full((start_states[-1], segment_count), -1, np.int32)
    for start_state, word in zip(start_states, words, strict=False):
        states = start_state + np.arange(len(word))
        transitions[states, np.array(word, int)] = states + 1
    final = np.zeros(start_states[-1], bool)
    final[start_states[1:] - 1] = True
    return Automaton(transitions, final), start_states[:-1]
