"""Score whether a loanword transliterates its donor word, as opposed to translating or clipping it.

The sound model is fitted on the input rows. A loanword must be more probable given its donor than
by chance, and must have few edits that are irregular for the language pair.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import starmap

import numpy as np

from curate.core.arrays import Floats, Ints, Numbering, Ragged, compute_offsets, pack
from curate.core.logistic import compute_sigmoid
from curate.phonology.features import LENGTH, LETTERS, TIE
from curate.phonology.languages import LanguagePair
from curate.phonology.segments import BOUNDARY, normalise_segments
from curate.phonology.sound_change.encoded_words import EncodedWords, build_words, encode_ipa_words
from curate.phonology.sound_change.model import CONSONANT, SoundModel, classify_symbols
from curate.phonology.sound_change.scorer import MatchPenalties, SoundChangeScorer
from curate.pronunciation.sources.cmu import PREDICTED_SOURCE
from curate.pronunciation.transcriber import TranscriptionResult

_ITERATION_COUNT, _MAX_TRAINING_ROWS = 3, 10_000
# There are few candidates per row, so chance matches need no penalty.
_NO_PENALTIES = MatchPenalties(per_vowel=0.0, per_segment=0.0)
_CHANCE_LOG_ODDS = 0.5
# The share of irregular rows at which they get full training weight.
_FULL_WEIGHT_SHARE = 0.2

# Log odds, fitted on 2,000 model-labelled rows of JMdict, in lists of 40 to 900.
# An edit contributes its excess cost, clipped to these bounds, times its weight.
_MIN_EXCESS_COST, _MAX_EXCESS_COST = 1.0, 6.0
_CONSONANT_GAP, _CONSONANT_CHANGE, _VOWEL_EDIT, _FINAL_GAP = 1.1, 0.5, 0.1, 1.0
# Penalties for signs of a third-language origin: the word is outside the donor's lexicon, is a
# name, or follows the donor's spelling rather than its pronunciation more than is typical.
_PREDICTED_WORD_PENALTY, _CAPITALISED_PENALTY, _SPELLING_ADVANTAGE_WEIGHT = 0.8, 0.7, 0.3
_MAX_SPELLING_ADVANTAGE = 4.0
_BASE_IRREGULARITY_THRESHOLD = 2.1
# The threshold rises if many loans have irregular edits, such as native endings.
_TYPICAL_QUANTILE, _TYPICAL_IRREGULARITY, _THRESHOLD_SLOPE = 0.7, 0.5, 2.0
# Pseudocount of regular loans, so that one clipping in a list of three is not seen as typical.
_REGULAR_PSEUDOCOUNT = 4

# A donor's t s or d z may be one segment in the loan.
_HAS_SIBILANT_RELEASE = re.compile(f"{TIE}s|z")
# The segments on both sides of a word boundary, ignoring a separate length mark.
_WORD_JUNCTION = re.compile(rf"(?<!\S)(\S+)(?: {LENGTH})? {BOUNDARY}(?= (\S+))")
_UNTIED_AFFRICATE = re.compile(r"\b(t(?= s)|d(?= z)) ")


def compute_transliteration_log_odds(
    words: Sequence[str],
    donors: Sequence[TranscriptionResult],
    loans: Sequence[TranscriptionResult],
    pair: LanguagePair,
) -> Floats:
    """Return log odds for each donor word in `words`. Unreadable pairs get minus infinity."""
    candidates, donor_words, loan_words = _build_candidates(donors, loans)
    log_odds = np.full(len(words), -np.inf)
    if not len(candidates):
        return log_odds
    scorer, prior = (
        SoundChangeScorer(
            SoundModel.create_untrained(pair), donor_words, loan_words, penalties=_NO_PENALTIES
        )
        for _ in range(2)
    )
    sample = candidates[candidates[:, 0] % (1 + len(words) // _MAX_TRAINING_ROWS) == 0]
    for _ in range(_ITERATION_COUNT):
        _, pairs, evidence = _select_best_per_row(scorer, sample)
        scorer.learn(
            pairs, _compute_training_weights(evidence, _compute_irregularity(scorer, prior, pairs))
        )
    rows, pairs, evidence = _select_best_per_row(scorer, candidates)
    log_odds[rows] = evidence - _CHANCE_LOG_ODDS
    related = log_odds[rows] > 0
    if related.any():
        rows, pairs = rows[related], pairs[related]
        irregularity = _compute_irregularity(scorer, prior, pairs)
        spellings = [words[row] for row in rows.tolist()]
        penalty = _compute_third_language_penalty(spellings, [donors[row] for row in rows.tolist()])
        penalty += _SPELLING_ADVANTAGE_WEIGHT * _compute_spelling_advantage(
            spellings, scorer, pairs
        )
        log_odds[rows] = np.minimum(
            log_odds[rows], _compute_irregularity_threshold(irregularity) - irregularity - penalty
        )
    return log_odds


def _build_candidates(
    donors: Sequence[TranscriptionResult], loans: Sequence[TranscriptionResult]
) -> tuple[Ints, EncodedWords, EncodedWords]:
    """Return the (row, donor form id, loan form id) triples, the donor forms and the loan forms."""
    donor_ids, loan_ids = Numbering[str](), Numbering[str]()
    cells: list[int] = []
    for row, (donor, loan) in enumerate(zip(donors, loans, strict=True)):
        for loan_ipa in loan.variants:
            variants = donor.variants
            if _HAS_SIBILANT_RELEASE.search(loan_ipa):
                variants += tuple(map(_tie_affricates, variants))
            for ipa in dict.fromkeys(variants):
                cells += row, donor_ids[ipa], loan_ids[loan_ipa]
    candidates = np.array(cells, int).reshape(-1, 3)
    donor_words, doubled_ids = _encode_donor_forms(list(donor_ids))
    doubled = candidates[doubled_ids[candidates[:, 1]] >= 0]
    doubled[:, 1] = doubled_ids[doubled[:, 1]]
    return np.concatenate([doubled, candidates]), donor_words, encode_ipa_words(list(loan_ids))


def _tie_affricates(ipa: str) -> str:
    return _UNTIED_AFFRICATE.sub(rf"\1{TIE}", ipa) if "t s" in ipa or "d z" in ipa else ipa


def _encode_donor_forms(ipa: list[str]) -> tuple[EncodedWords, Ints]:
    """Encode `ipa`, followed by the forms that keep a segment repeated across a word boundary.

    Also return, for each of `ipa`, the index of its doubled form, or -1.
    """
    merged = encode_ipa_words(ipa)
    doubled = {
        index: [
            symbol for word in text.split(BOUNDARY) for symbol in normalise_segments(word.split())
        ]
        for index, text in enumerate(ipa)
        if BOUNDARY in text and any(starmap(_are_equal_segments, _WORD_JUNCTION.findall(text)))
    }
    symbol_ids = Numbering(merged.symbols)
    added = pack(list(doubled.values()), symbol_ids)
    segments = Ragged(
        np.concatenate([merged.segments.values, added.values]),
        compute_offsets(np.concatenate([merged.segments.lengths, added.lengths])),
    )
    doubled_ids = np.full(len(ipa), -1)
    doubled_ids[list(doubled)] = len(ipa) + np.arange(len(doubled))
    return build_words(segments, list(symbol_ids)), doubled_ids


@cache
def _are_equal_segments(first: str, second: str) -> bool:
    return len(normalise_segments([first, second])) == 1


def _select_best_per_row(scorer: SoundChangeScorer, candidates: Ints) -> tuple[Ints, Ints, Floats]:
    """From candidates (row, donor form, loan form): the rows, their best pairs, and log odds."""
    rows, pairs = candidates[:, 0], candidates[:, 1:]
    evidence = scorer.compute_log_odds(pairs)
    order = np.lexsort((-evidence, rows))
    best = order[np.diff(rows[order], prepend=-1) > 0]
    return rows[best], pairs[best], evidence[best]


def _compute_training_weights(evidence: Floats, irregularity: Floats) -> Floats:
    """Downweight irregular rows unless frequent, so a few plurals do not train final-s deletion."""
    related, is_irregular = (
        compute_sigmoid(evidence - _CHANCE_LOG_ODDS),
        irregularity > _BASE_IRREGULARITY_THRESHOLD,
    )
    share = related[is_irregular].sum() / (related.sum() + _REGULAR_PSEUDOCOUNT)
    weights: Floats = related * np.where(is_irregular, min(1.0, share / _FULL_WEIGHT_SHARE), 1)
    return weights


def _compute_irregularity(
    scorer: SoundChangeScorer, prior: SoundChangeScorer, pairs: Ints
) -> Floats:
    """Return each pair's weighted cost of edits that are costly under both `scorer` and `prior`."""
    paths = scorer.find_paths(pairs)
    excess = np.minimum(scorer.compute_excess_costs(paths), prior.compute_excess_costs(paths))
    excess = excess.clip(_MIN_EXCESS_COST, _MAX_EXCESS_COST) - _MIN_EXCESS_COST
    is_gap = (paths.donor < 0) | (paths.loan < 0)
    is_consonant_edit = np.zeros(len(excess), bool)
    for words, indices in ((scorer.donors, paths.donor), (scorer.loans, paths.loan)):
        classes = classify_symbols(words.symbols)[words.segments.values[indices]]
        is_consonant_edit |= (indices >= 0) & (classes == CONSONANT)
    weights = np.select(
        [is_consonant_edit & is_gap, is_consonant_edit],
        [_CONSONANT_GAP, _CONSONANT_CHANGE],
        _VOWEL_EDIT,
    )
    # A word-final gap indicates a clipping or a related word, such as drive for driver.
    is_last = np.diff(paths.pair, append=-1) != 0
    weights[is_gap & is_last] += _FINAL_GAP
    return np.bincount(paths.pair, weights * excess, len(pairs)).astype(float)


def _compute_irregularity_threshold(irregularity: Floats) -> float:
    typical = float(
        np.quantile(np.append(irregularity, np.zeros(_REGULAR_PSEUDOCOUNT)), _TYPICAL_QUANTILE)
    )
    return _BASE_IRREGULARITY_THRESHOLD + _THRESHOLD_SLOPE * max(
        0.0, typical - _TYPICAL_IRREGULARITY
    )


def _compute_third_language_penalty(
    words: list[str], readings: list[TranscriptionResult]
) -> Floats:
    is_predicted = np.array([PREDICTED_SOURCE in reading.source for reading in readings])
    is_phrase = np.array([BOUNDARY in reading.ipa for reading in readings])
    is_capitalised = np.array([word[:1].isupper() for word in words])
    return np.where(is_predicted & ~is_phrase, _PREDICTED_WORD_PENALTY, 0) + np.where(
        is_capitalised, _CAPITALISED_PENALTY, 0
    )


def _compute_spelling_advantage(
    words: list[str], phonetic_scorer: SoundChangeScorer, pairs: Ints
) -> Floats:
    """Return the log odds given the donor's spelling minus those given its IPA, median-centred."""
    decomposed_words = (
        unicodedata.normalize("NFD", word.lower()).replace("g", "ɡ") for word in words
    )
    letter_segments = [" ".join(filter(LETTERS.__contains__, word)) for word in decomposed_words]
    untrained = SoundModel.create_untrained(phonetic_scorer.model.pair)
    spelling_scorer = SoundChangeScorer(
        untrained, encode_ipa_words(letter_segments), phonetic_scorer.loans, penalties=_NO_PENALTIES
    )
    spelling_log_odds = spelling_scorer.compute_log_odds(
        np.column_stack([np.arange(len(words)), pairs[:, 1]])
    )
    advantage = (spelling_log_odds - phonetic_scorer.compute_log_odds(pairs)).clip(
        -_MAX_SPELLING_ADVANTAGE, _MAX_SPELLING_ADVANTAGE
    )
    centred_advantage: Floats = advantage - np.median(advantage)
    return centred_advantage
