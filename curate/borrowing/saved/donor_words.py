"""A donor language's words as the saved model stores them, with the loans that teach its sounds."""

from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from curate.borrowing.matching.meanings import Meanings
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.saved.storage import compress_json, decompress_json
from curate.core.arrays import Floats
from curate.formats.dictionaries import Entry
from curate.phonology.languages import Language

_Texts = tuple[Language, list[str], list[tuple[str, ...]], list[list[Entry]], list[str]]
LOAN_COLUMNS = ["etymon", "word", "variant", "weight"]


class DonorWords(NamedTuple):
    """`loans` has `LOAN_COLUMNS`; its `word` is an index into the recipient's reference words."""

    vocabulary: Vocabulary
    loans: pd.DataFrame

    def to_arrays(self) -> list[NDArray[Any]]:
        words = self.vocabulary
        terms, weights = words.meanings
        entries = [list(map(_reduce_entry, group)) for group in words.entries]
        return [
            compress_json([words.language, words.spellings, words.pronunciations, entries, terms]),
            np.ascontiguousarray(self.loans[LOAN_COLUMNS], np.float32),
            np.stack([words.frequencies, words.is_lemma, words.is_name], dtype=np.float32),
            weights.data.astype(np.float16),
            weights.indices.astype(np.int32),
            weights.indptr.astype(np.int32),
        ]

    @classmethod
    def from_arrays(cls, arrays: list[NDArray[Any]]) -> Self:
        texts, loans, (frequencies, is_lemma, is_name), data, indices, offsets = arrays
        language, spellings, pronunciations, entries, terms = msgspec.json.decode(
            decompress_json(texts), type=_Texts
        )
        weights = csr_array(
            (data.astype(np.float32), indices, offsets), (len(spellings), len(terms))
        )
        vocabulary = Vocabulary(
            language,
            spellings,
            pronunciations,
            entries,
            Meanings(terms, weights),
            frequencies,
            is_lemma > 0,
            is_name > 0,
        )
        index_types = dict.fromkeys(LOAN_COLUMNS[:-1], int)
        return cls(vocabulary, pd.DataFrame(loans, columns=LOAN_COLUMNS).astype(index_types))


def compute_log_familiarity(vocabulary: Vocabulary) -> Floats:
    """Return a log weight for each word that increases with its frequency and its sense count."""
    scores: Floats = 0.5 * np.log1p(vocabulary.sense_counts)
    return scores + 0.3 * np.log1p(vocabulary.frequencies / 100)


def _reduce_entry(entry: Entry) -> Entry:
    """Drop the fields that neither the search nor the description of an etymon reads."""
    return msgspec.structs.replace(entry, forms=(), pronunciations=(), etymology=(), line=0)
