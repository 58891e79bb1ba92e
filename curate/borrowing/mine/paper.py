"""Tsvetkov et al.'s rule: linked to one pivot word, and close by Levenshtein distance."""

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.sparse import csr_array

from curate.borrowing.mine.entries import BitextsByPair, LoanEntries, add_attestations
from curate.borrowing.mine.glosses import select_pivot_words
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.scoring import ScoringConfig, score_pairs
from curate.borrowing.mine.verdicts import classify_pairs
from curate.core.arrays import Numbering
from curate.core.threads import get_thread_count
from curate.phonology.segments import strip_stress_and_boundaries
from curate.pronunciation.pronouncer import PronouncerFactory

# The rule keeps normalised distances below 0.5, that is, scores strictly above 0.5.
THRESHOLD = 0.501
_MIN_OUTPUT_SCORE = 0.4
_BATCH_CELL_COUNT = 20_000_000


def build_entries(
    headword_index: HeadwordIndex, bitexts: BitextsByPair, config: ScoringConfig
) -> LoanEntries:
    """Return a row for each close pair of text forms. The origin model only assigns `kind`."""
    pairs = _find_close_pairs(headword_index, config.resources.get_pronouncer)
    donors, loans = pairs["donor_word"].to_numpy(int), pairs["recipient_word"].to_numpy(int)
    shape = headword_index.evidence.get_shape((headword_index.recipient, headword_index.donor))
    scored = score_pairs(
        headword_index, csr_array((pairs["score"], (loans, donors)), shape), config
    )
    kinds = classify_pairs(headword_index, scored).set_index("recipient_word")["kind"]
    words = headword_index.evidence.words
    pairs = pairs.assign(
        donor=[words[headword_index.donor].forms[word] for word in donors.tolist()],
        recipient=[words[headword_index.recipient].forms[word] for word in loans.tolist()],
        kind=kinds.reindex(loans, fill_value="loan").to_numpy(),
        pivot_word=select_pivot_words(headword_index, pairs),
        donor_stem="",
        recipient_stem="",
        rejection_reason="",
    )
    identity_forms = pd.DataFrame({"form_word": loans, "entry": pairs.index})
    table, forms = add_attestations(headword_index, pairs, identity_forms, bitexts)
    # Each row is already a form, so the table of forms is empty.
    return LoanEntries(table, forms.iloc[:0], scored.unreadable_counts)


def _find_close_pairs(
    headword_index: HeadwordIndex, pronouncers: PronouncerFactory
) -> pd.DataFrame:
    """Return `donor_word`, `recipient_word` and `score`, which is 1 - distance / shorter length."""
    evidence = headword_index.evidence
    symbols: Numbering[str] = Numbering()
    encoded_sides = []
    for language in headword_index.pair:
        pronunciations = pronouncers(language)(evidence.words[language.code].forms)
        encoded = [
            "".join(
                chr(symbols[segment])
                for segment in strip_stress_and_boundaries(pronunciation.ipa.split())
            )
            for pronunciation in pronunciations
        ]
        encoded_sides.append((np.array(encoded, object), np.array(list(map(len, encoded)), int)))
    (donors, donor_lengths), (loans, loan_lengths) = encoded_sides

    direct_links = evidence.sum_links((headword_index.recipient, headword_index.donor))
    if headword_index.pivot:
        recipient_pivot_links = evidence.sum_links((headword_index.recipient, headword_index.pivot))
        pivot_donor_links = evidence.sum_links((headword_index.donor, headword_index.pivot)).T
    batches = []
    batch_size = max(1, _BATCH_CELL_COUNT // max(1, len(donors)))
    for start in range(0, max(1, len(loans)), batch_size):
        block = slice(start, start + batch_size)
        linked = (
            direct_links[block] + recipient_pivot_links[block] @ pivot_donor_links
            if headword_index.pivot
            else direct_links[block]
        )
        rows, columns = csr_array(linked).tocoo().coords
        rows = rows + start
        min_lengths = np.minimum(loan_lengths[rows], donor_lengths[columns])
        distance = process.cpdist(
            loans[rows], donors[columns], scorer=Levenshtein.distance, workers=get_thread_count()
        )
        scores = np.where(min_lengths > 0, 1 - distance / np.maximum(min_lengths, 1), 0)
        pairs = pd.DataFrame({"donor_word": columns, "recipient_word": rows, "score": scores})
        batches.append(pairs[scores > _MIN_OUTPUT_SCORE])
    order = ["recipient_word", "score", "donor_word"]
    return pd.concat(batches).sort_values(order, ascending=[True, False, True], ignore_index=True)
