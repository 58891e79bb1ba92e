"""Phonetic priors of the sound-change model."""

from collections.abc import Sequence

import numpy as np

from curate.core.arrays import Floats
from curate.phonology.chart import ARTICULATION_POSITIONS
from curate.phonology.features import LENGTH, describe_segment, is_vowel
from curate.phonology.languages import Language, LanguagePair
from curate.phonology.languages.correspondences import compute_substitution_costs

# Decrease in a substitution's log probability per unit of phonetic distance, in nats.
_SHARPNESS = 7.0
_SUBSTITUTION_FLOOR = 1e-7
_WEAK_DELETION, _CONSONANT_DELETION = 0.25, 0.01
_VOWEL_INSERTION, _CONSONANT_INSERTION = 0.25, 0.004
# Used if the recipient lists `epenthetic` vowels: for one after a consonant, and any other vowel.
_EPENTHESIS, _OTHER_VOWEL_INSERTION = 0.5, 0.03
# A nasal may be released as a second nasal or a stop: ŋ as ŋɡ, mr as mbr.
_NASAL_RELEASE = 0.2


def compute_similarity(
    donor_segments: Sequence[str],
    loan_segments: Sequence[str],
    recipient: Language,
    sharpness: float,
) -> Floats:
    """Return exp(-sharpness * substitution cost), of shape (donor segments, loan segments)."""
    distances = compute_substitution_costs(donor_segments, loan_segments, recipient)
    similarity: Floats = np.exp(-sharpness * distances.astype(float))
    return similarity


def compute_outcome_prior(
    donor_segments: Sequence[str],
    loan_segments: Sequence[str],
    frequencies: Floats,
    pair: LanguagePair,
    distances: Floats | None = None,
) -> Floats:
    """P(outcome | donor segment), of shape (donor segments, 1 + loan segments).

    Outcome 0 is deletion. Similar and frequent segments are more probable: `frequencies` is the
    relative frequency of each loan segment. Non-IPA symbols require explicit `distances`.
    """
    if distances is None:
        similarity = compute_similarity(donor_segments, loan_segments, pair.recipient, _SHARPNESS)
    else:
        similarity = np.exp(-_SHARPNESS * distances)
    weights = similarity * np.sqrt(frequencies) + _SUBSTITUTION_FLOOR
    weak = [_is_weak(segment, pair.donor, loan_segments) for segment in donor_segments]
    deletion = np.where(weak, _WEAK_DELETION, _CONSONANT_DELETION)[:, None]
    return np.hstack([deletion, (1 - deletion) * weights / weights.sum(axis=1, keepdims=True)])


def compute_insertion_prior(loan_segments: Sequence[str], recipient: Language) -> Floats:
    """Return P(segment is inserted), indexed by [previous segment, segment].

    `loan_segments[0]` is the word boundary.
    """
    epenthetic = recipient.epenthetic.split()
    sounds = list(map(describe_segment, loan_segments))
    vowel = np.array(list(map(is_vocalic, loan_segments)))
    consonant = ~vowel & (np.arange(len(sounds)) > 0)
    glide = np.array([features.manner == "glide" for features in sounds])
    nasal = np.array([features.manner == "nasal" for features in sounds])
    voiced_stop = np.array([features.manner == "stop" and features.voiced for features in sounds])
    prior = np.full((len(sounds), len(sounds)), _CONSONANT_INSERTION)
    prior[:, vowel | glide] = _VOWEL_INSERTION
    prior[np.ix_(nasal, nasal | voiced_stop)] = _NASAL_RELEASE
    if epenthetic:
        prior[:, vowel] = _OTHER_VOWEL_INSERTION
        prior[np.ix_(consonant, np.isin(loan_segments, epenthetic))] = _EPENTHESIS
    return prior


def is_vocalic(symbol: str) -> bool:
    """Whether `symbol` is an IPA vowel. False for the letters of other scripts."""
    return is_vowel(symbol) and describe_segment(symbol).letter != LENGTH


def _is_weak(segment: str, donor: Language, loan_segments: Sequence[str]) -> bool:
    """Whether `segment` is a vowel, is in `donor.weak`, or is a guttural the recipient lacks."""
    guttural = (
        ARTICULATION_POSITIONS.get(describe_segment(segment).place, 0)
        >= ARTICULATION_POSITIONS["pharyngeal"]
    )
    return (
        is_vocalic(segment)
        or segment in donor.weak.split()
        or (guttural and segment not in loan_segments)
    )
