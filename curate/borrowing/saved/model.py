"""`OriginModel`: one language's origin table, with indexes and a classifier for other words."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from curate.borrowing.saved.letters import LetterClassifier
from curate.borrowing.saved.storage import RecordTable, TextIndex, select_arrays
from curate.core.archive import Archive
from curate.core.arrays import Floats, Ints
from curate.formats.tables.origins import ORIGIN_COLUMNS
from curate.phonology.languages import Language
from curate.phonology.languages.affixes import AffixMatcher

KIND = "origins"
# The only columns of the word list that are stored. A user's other columns may be private.
STORED_COLUMNS = ("word", "gloss", *ORIGIN_COLUMNS)
# The first two items of `OriginModel.origins`. The others are the donor languages.
NATIVE, UNLISTED = range(2)
# How a word was resolved, in order of precedence.
HEADWORD, FORM, LEMMATISER, AFFIXES, UNRESOLVED = "headword", "form", "lemmatiser", "affixes", ""
# A shorter stem is too often a headword by chance. The search by sound is a better fallback than
# the letter classifier, so the queries that have it require a longer stem.
_MIN_STEM_LENGTH, MIN_STEM_LENGTH_WITH_SEARCH = 4, 5


class ResolvedWord(NamedTuple):
    """`row` is the index of the headword `lemma`, or -1 if only the word's letters were scored.

    Under a `loan_probability` of 0.5, `donor_lang` and `donor` are only a best guess.
    """

    row: int
    lemma: str
    loan_probability: float
    donor_lang: str
    donor: str
    is_name: bool


class OriginModel:
    """The origins of the words of `language`, as `curate detect --save` writes them."""

    kind = KIND

    def __init__(self, archive: Archive) -> None:
        self._archive, arrays = archive, archive.arrays
        self.language = msgspec.convert(archive.header["language"], Language)
        self.origins: list[str] = archive.header["origins"]
        self.letters = LetterClassifier(*select_arrays("letters", arrays))
        self._records = RecordTable(*select_arrays("records", arrays))
        self._spellings, self._keys, self._forms = (
            TextIndex(*select_arrays(name, arrays)) for name in ("spellings", "keys", "forms")
        )
        self._is_name = arrays["is_name"]

    def __repr__(self) -> str:
        donors = " ".join(self.donor_languages)
        return f"<OriginModel {self.language.code}, rows={self.row_count}, donors='{donors}'>"

    @property
    def row_count(self) -> int:
        return len(self._is_name)

    @property
    def donor_languages(self) -> list[str]:
        return self.origins[UNLISTED + 1 :]

    @cached_property
    def gloss_language(self) -> Language:
        return msgspec.convert(self._archive.header["gloss_language"], Language)

    def to_archive(self) -> Archive:
        return self._archive

    def save(self, path: str | Path) -> None:
        self._archive.save(Path(path))

    def get_row(self, row: int) -> dict[str, str]:
        """Return the `STORED_COLUMNS` of a row of the origin table."""
        return dict(zip(STORED_COLUMNS, self._records.get_record(row), strict=True))

    def get_evidence(self, row: int) -> tuple[Floats, dict[str, Floats]]:
        """Return a row's probability of each origin, and each feature group's score for each."""
        header, arrays = self._archive.header, self._archive.arrays
        word = arrays["word_by_row"][row]
        scores = arrays["contributions"][word].T.astype(float)
        return arrays["probabilities"][word].astype(float), {
            "prior": self.letters.log_prior,
            **dict(zip(header["feature_groups"], scores, strict=True)),
        }

    def list_homographs(self, row: int) -> list[int]:
        """Return the rows whose word has the same key as that of `row`."""
        ids = self._archive.arrays["homograph_ids"]
        return np.flatnonzero(ids == ids[row]).tolist()

    def find_headwords(self, keys: Sequence[str]) -> Ints:
        """Return the row of the headword with each key, or -1."""
        return self._keys.find_rows(keys)

    def find_rows(
        self, words: Sequence[str], min_stem_length: int = _MIN_STEM_LENGTH
    ) -> tuple[Ints, list[str]]:
        """Return each word's headword row or -1, and the method that resolved it.

        An exact spelling precedes one that differs in case or in optional marks.
        """
        keys = list(map(self.language.to_key, words))
        rows = self._spellings.find_rows(list(map(self.language.normalise, words)))
        methods = np.where(rows >= 0, HEADWORD, UNRESOLVED).astype(object)
        for method, find in (
            (HEADWORD, self._keys.find_rows),
            (FORM, self._forms.find_rows),
            (LEMMATISER, self._find_by_lemmatiser),
            (AFFIXES, partial(self._find_by_stem, min_stem_length)),
        ):
            if len(missing := np.flatnonzero(rows < 0)):
                rows[missing] = find([keys[index] for index in missing.tolist()])
                methods[missing[rows[missing] >= 0]] = method
        return rows, methods.tolist()

    def resolve_words(self, words: Sequence[str]) -> list[ResolvedWord]:
        """Return each word's headword and origin, or else an estimate from its letters."""
        rows = self.find_rows(words)[0].tolist()
        listed = {row: self._resolve_row(row) for row in set(rows) - {-1}}
        unlisted = iter(
            self._classify_words([word for word, row in zip(words, rows, strict=True) if row < 0])
        )
        return [listed[row] if row >= 0 else next(unlisted) for row in rows]

    def _resolve_row(self, row: int) -> ResolvedWord:
        cells = self.get_row(row)
        return ResolvedWord(
            row,
            cells["word"],
            float(cells["loan_probability"]),
            cells["donor_lang"],
            cells["donor"],
            bool(self._is_name[row]),
        )

    def _classify_words(self, words: Sequence[str]) -> list[ResolvedWord]:
        if not words:
            return []
        probabilities = self.letters.predict_probabilities(list(map(self.language.to_key, words)))
        codes = ["", *self.donor_languages]
        return [
            ResolvedWord(-1, self.language.lower(word), probability, codes[index], "", False)
            for word, probability, index in zip(
                words,
                (1 - probabilities[:, NATIVE]).tolist(),
                probabilities[:, UNLISTED:].argmax(axis=1).tolist(),
                strict=True,
            )
        ]

    @cached_property
    def _lemmatiser(self) -> Callable[[Sequence[str]], dict[str, str]] | None:
        from curate.borrowing.lemmatiser import Lemmatiser, has_lemmatiser

        return Lemmatiser(self.language) if has_lemmatiser(self.language) else None

    def _find_by_lemmatiser(self, keys: Sequence[str]) -> Ints:
        if not self._lemmatiser:
            return np.full(len(keys), -1)
        lemmas = self._lemmatiser([key for key in keys if key and key.isprintable()])
        return self._keys.find_rows([self.language.to_key(lemmas.get(key, "")) for key in keys])

    def _find_by_stem(self, min_length: int, keys: Sequence[str]) -> Ints:
        """Return the row of each key's longest stem that is a headword and not a name."""
        rows = np.full(len(keys), -1)
        if not self._affixes:
            return rows
        stems = [
            (index, key[start:end])
            for index, key in enumerate(keys)
            for start, end, _ in self._affixes.iter_analyses(key)
            if min_length <= end - start < len(key)
        ]
        stems.sort(key=lambda item: len(item[1]))
        stem_rows = self._keys.find_rows([stem for _, stem in stems]).tolist()
        for (index, _), row in zip(stems, stem_rows, strict=True):
            if row >= 0 and not self._is_name[row]:
                rows[index] = row
        return rows

    @cached_property
    def _affixes(self) -> AffixMatcher:
        return AffixMatcher(self.language)


def from_archive(archive: Archive) -> OriginModel:
    return OriginModel(archive)
