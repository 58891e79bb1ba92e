"""The search of a donor's stored words for the etyma of unlisted words."""

from dataclasses import replace
from itertools import islice, product

import msgspec
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from curate.borrowing.matching.meanings import compute_meaning_strengths
from curate.borrowing.matching.similarity import FormSimilarityModel
from curate.borrowing.matching.sound_search import find_skeleton_candidates
from curate.borrowing.matching.vocabulary import Vocabulary, build_vocabulary
from curate.borrowing.saved.donor_words import DonorWords, compute_log_familiarity
from curate.core.arrays import Floats, Ints
from curate.phonology.sound_change.edit_distance import DISALLOWED_COST

CANDIDATE_COUNT = 5
_MAX_STEM_COUNT, _MIN_STEM_SEGMENTS = 6, 4
# Up to this many queries, the search by sound keeps its full number of etyma per skeleton.
_BATCH_SIZE = 1_500
_TRAINING_ROUNDS = 2
# In nats. These only shortlist the candidates; the conditional logit scores them.
_MIN_FORM, _NAME_PENALTY = -5.0, 4.0
# The form model always includes this many donor words, so that it barely depends on the queries.
_BACKGROUND_WORD_COUNT = 1_500
# `meaning` is the log of a meaning strength relative to this value, or 0.
_MIN_STRENGTH = 0.001
_COLUMN_TYPES = {"word": int, "etymon": int, "variant": int, "is_by_sound": bool} | dict.fromkeys(
    ("form", "familiarity", "meaning", "is_name"), float
)


class EtymonSearch:
    """Finds candidates for `queries`. `reference` has listed words, which model chance matches."""

    def __init__(self, queries: Vocabulary, reference: Vocabulary) -> None:
        self._queries, self._reference_count = queries, reference.size
        self._recipient = build_vocabulary(
            queries.language,
            reference.spellings + queries.spellings,
            reference.pronunciations + queries.pronunciations,
        )
        self._stem_words, self._stems = _list_stems(self._recipient, reference.size)

    def find_candidates(self, donor: DonorWords) -> pd.DataFrame:
        """Return each query's best candidates by sound, and its best by sound and meaning.

        Only the former are `is_by_sound`. Rows are sorted by `word`, and then best first.
        """
        vocabulary = donor.vocabulary
        familiarity = compute_log_familiarity(vocabulary)
        strengths = compute_meaning_strengths(self._queries.meanings, vocabulary.meanings)
        by_sound = self._match_skeletons(vocabulary)
        words, etyma = (by_sound + strengths).tocoo().coords
        words, etyma = (rows[self._queries.is_readable[words]] for rows in (words, etyma))
        if not len(words):
            return pd.DataFrame(columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)
        is_used = np.arange(vocabulary.size) < _BACKGROUND_WORD_COUNT
        is_used[etyma] = is_used[donor.loans["etymon"]] = True
        used_indices = np.cumsum(is_used) - 1
        similarity = FormSimilarityModel(vocabulary.take(np.flatnonzero(is_used)), self._recipient)
        loans = donor.loans
        pairs = np.column_stack([used_indices[loans["etymon"]], loans["word"]])
        for _ in range(_TRAINING_ROUNDS if len(loans) else 0):
            similarity.fit_pairs(pairs, loans["variant"].to_numpy(), loans["weight"].to_numpy())
        form, _, variants = similarity.score_pairs(
            np.column_stack([used_indices[etyma], words + self._reference_count])
        )
        is_plausible = form > _MIN_FORM
        table = pd.DataFrame({"word": words, "etymon": etyma, "variant": variants, "form": form})
        table = table[is_plausible].assign(
            is_by_sound=_get_cells(by_sound, words, etyma)[is_plausible] > 0,
            familiarity=(familiarity - familiarity.mean())[etyma[is_plausible]],
            meaning=np.log1p(_get_cells(strengths, words, etyma)[is_plausible] / _MIN_STRENGTH),
            is_name=vocabulary.is_name[etyma[is_plausible]],
        )
        return _select_best(table.astype(_COLUMN_TYPES))

    def _match_skeletons(self, donor: Vocabulary) -> csr_array:
        """Return a (queries, etyma) matrix that is non-zero where a stem shares a skeleton."""
        # Skeletons ignore affixes, and aligning those of a whole vocabulary is slow.
        language = msgspec.structs.replace(
            donor.language, prefixes="", suffixes="", proclitics="", enclitics=""
        )
        donor, familiarity = replace(donor, language=language), compute_log_familiarity(donor)
        stem_count = len(self._stems)
        blocks = [
            find_skeleton_candidates(
                build_vocabulary(language, batch, [(ipa,) for ipa in batch]), donor, familiarity
            )
            for start in range(0, stem_count, _BATCH_SIZE)
            if (batch := self._stems[start : start + _BATCH_SIZE])
        ]
        stems_by_word = csr_array(
            (np.ones(stem_count, np.float32), (self._stem_words, np.arange(stem_count))),
            (self._queries.size, stem_count),
        )
        return csr_array(stems_by_word @ vstack(blocks or [csr_array((0, donor.size))]))


def _get_cells(matrix: csr_array, rows: Ints, columns: Ints) -> Floats:
    matrix.sort_indices()
    return np.asarray(matrix[rows, columns])


def _select_best(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(
        score=table["form"] + table["familiarity"] - _NAME_PENALTY * table["is_name"]
    )
    table = table.sort_values(["word", "score"], ascending=[True, False], kind="stable")
    table["is_by_sound"] &= table.groupby("word")["is_by_sound"].cumsum() <= CANDIDATE_COUNT
    table["score"] += table["meaning"]
    table = table.sort_values(["word", "score"], ascending=[True, False], kind="stable")
    return table[table["is_by_sound"] | (table.groupby("word").cumcount() < CANDIDATE_COUNT)]


def _list_stems(vocabulary: Vocabulary, first_word: int) -> tuple[Ints, list[str]]:
    """Return the IPA of the words from `first_word` on and of their stems, with word offsets."""
    sounds, words, stems = vocabulary.sounds, [], []
    for word in np.flatnonzero(vocabulary.is_readable[first_word:]).tolist():
        span = slice(*sounds.segments.starts[first_word + word : first_word + word + 2])
        segments = [sounds.symbols[value] for value in sounds.segments.values[span].tolist()]
        starts = np.flatnonzero(sounds.stem_start_costs[span] < DISALLOWED_COST).tolist()
        ends = (np.flatnonzero(sounds.stem_end_costs[span] < DISALLOWED_COST) + 1).tolist()
        candidates = (
            " ".join(segments[start:end])
            for end, start in product(ends[::-1], starts)
            if end - start >= min(_MIN_STEM_SEGMENTS, len(segments))
        )
        for stem in islice(candidates, _MAX_STEM_COUNT):
            words.append(word)
            stems.append(stem)
    return np.array(words, int), stems
