import numpy as np
from scipy.sparse import csr_array

from curate.borrowing.matching.vocabulary import build_vocabulary
from curate.borrowing.mine.consonant_filter import approximate_unmatched_words
from curate.phonology.languages import load_language


def test_only_optional_words_without_a_consonant_match_are_approximated():
    recipient = build_vocabulary(load_language("sw"), ["kitabu"], [("k i t a b u",)])
    spellings = ["الكتاب", "منزل", "مدرسة", "book"]
    is_required, strengths = np.array([False, False, True, False]), csr_array(np.ones((1, 4)))
    assert approximate_unmatched_words(
        spellings, load_language("ar"), is_required, recipient, strengths
    ) == {1: "m a n a z a l"}
