"""Translation evidence aggregated by headword: meanings, spellings and candidate masks."""

import numpy as np
import regex
from scipy.sparse import csr_array, diags_array

from curate.borrowing import lemmatiser, lexicons
from curate.borrowing.matching import meanings
from curate.borrowing.mine.counts import TOKEN_COUNT_COLUMN
from curate.borrowing.mine.evidence import (
    LINK_SMOOTHING,
    NO_LINKS,
    LanguageCodePair,
    TranslationEvidence,
    WordLinks,
)
from curate.borrowing.mine.headwords import HeadwordMap, build_identity_map, group_forms
from curate.core.arrays import Bools, Floats, Ints
from curate.core.progress import start_task
from curate.formats.dictionaries import Entry
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import LanguagePair

# Scales the sum of a word's bitext and dictionary meaning weights, if it has both.
_COMBINED_SOURCE_SCALE = 0.6
# The installed word list is truncated in proportion to the recipient vocabulary, for speed.
_INSTALLED_FORMS_PER_WORD, _MAX_INSTALLED_FORMS = 15, 120_000
_WORD_PATTERN = r"[\p{L}\p{M}']{2,40}"
_SPACED_SYLLABLES_PATTERN = r"[\p{L}\p{M}' ]{2,40}"


class HeadwordIndex:
    """`evidence` grouped by headword. Word IDs are unchanged; only headwords have links."""

    def __init__(
        self,
        evidence: TranslationEvidence,
        pair: LanguagePair,
        pivot: str | None,
        *,
        group_by_headword: bool,
    ) -> None:
        self.evidence, self.pair, self.pivot = evidence, pair, pivot
        self.donor, self.recipient = pair.donor.code, pair.recipient.code
        self.headwords: dict[str, HeadwordMap] = {}
        self._is_lemmatised = False
        for code, language in evidence.languages.items():
            if group_by_headword:
                has_forms = evidence.words[code].counts.any() or not evidence.entries[code]
                lemmatise = bool(has_forms) and lemmatiser.has_lemmatiser(language)
                self._is_lemmatised |= lemmatise and code != pivot
                with start_task(f"Grouping the forms of '{code}'"):
                    self.headwords[code] = group_forms(evidence, code, lemmatise=lemmatise)
            else:
                self.headwords[code] = build_identity_map(evidence, code)
        self._meanings: dict[LanguageCodePair, meanings.Meanings] = {}
        self._attested_donor_count = len(evidence.words[self.donor].keys)
        form_count = _INSTALLED_FORMS_PER_WORD * len(evidence.words[self.recipient].keys)
        form_count *= group_by_headword and lemmatiser.has_lemmatiser(pair.donor)
        lemmas = lexicons.list_frequent_lemmas(pair.donor, min(form_count, _MAX_INSTALLED_FORMS))
        self._is_installed = self._add_donors(lemmas)

    def list_installed_sources(self) -> list[SourceMetadata | str]:
        """Return the installed word lists that spellings were taken from."""
        sources: list[SourceMetadata | str] = [lemmatiser.SOURCE] if self._is_lemmatised else []
        return [*sources, lexicons.FREQUENCY_PACKAGE] if self._is_installed.any() else sources

    def get_entries(self, code: str, word_id: int) -> list[Entry]:
        return self.evidence.entries[code].get(word_id, [])

    def get_spellings(self, code: str, word_ids: Ints) -> list[str]:
        """Return each word's dictionary spelling, or else its most frequent form; "" for ID -1."""
        forms, counts = self.evidence.words[code].forms, self.headwords[code].counts
        spellings = []
        for word_id in word_ids.tolist():
            dictionary_spellings = [
                entry.headword.strip("-") for entry in self.get_entries(code, word_id)
            ]
            if word_id < 0:
                spellings.append("")
            elif dictionary_spellings:
                spellings.append(max(dictionary_spellings, key=str.islower))
            else:
                _, lower_case_count, capitalised_count = counts[word_id]
                spelling = forms[word_id]
                is_common = lower_case_count > capitalised_count and spelling[:1].isupper()
                spellings.append(
                    self.evidence.languages[code].to_key(spelling) if is_common else spelling
                )
        return spellings

    def get_keys(self, code: str, word_ids: Ints) -> list[str]:
        keys = self.evidence.words[code].keys
        return [keys[word_id] if word_id >= 0 else "" for word_id in word_ids.tolist()]

    def count_bitext_links(self, codes: LanguageCodePair) -> csr_array:
        """Return the bitext link count of each (left headword, right headword)."""
        return self._sum_links_by_headword(codes, self.evidence.bitext_links.get(codes, NO_LINKS))

    def get_meanings(self, codes: LanguageCodePair) -> meanings.Meanings:
        """Return the meanings of the left language's words, in terms of the right language."""
        if codes not in self._meanings:
            right_keys = self.evidence.words[codes[1]].keys
            content = diags_array(~self._get_function_word_mask(codes[1]), dtype=np.float32)
            glosses = self._sum_links_by_headword(
                codes, self.evidence.dictionary_links.get(codes, NO_LINKS)
            )
            links = csr_array(self.count_bitext_links(codes) @ content)
            terms, from_text = meanings.build_meanings(links, right_keys, LINK_SMOOTHING)
            from_dictionary = meanings.build_meanings(glosses, right_keys).weights
            has_both = (np.diff(from_text.indptr) > 0) & (np.diff(from_dictionary.indptr) > 0)
            scales = diags_array(np.where(has_both, _COMBINED_SOURCE_SCALE, 1), dtype=np.float32)
            weights = csr_array(scales @ (from_text + from_dictionary))
            self._meanings[codes] = meanings.Meanings(terms, weights)
        return self._meanings[codes]

    def get_translation_weights(self, codes: LanguageCodePair) -> csr_array:
        """Return the weights of `get_meanings` for whole words, without those of roots."""
        return self.get_meanings(codes).weights[:, : self.evidence.get_shape(codes)[1]]

    def compute_strengths(self) -> csr_array:
        """Return the strength of each (word, donor word), directly and through the pivot."""
        codes = self.recipient, self.donor
        masks = [diags_array(self.get_borrowable_mask(code), dtype=np.float32) for code in codes]
        strengths = masks[0] @ self.get_translation_weights(codes) @ masks[1]
        if self.pivot:
            sides = [self.get_meanings((code, self.pivot)) for code in codes]
            strengths = strengths + meanings.compute_meaning_strengths(
                *(
                    side._replace(weights=csr_array(mask @ side.weights))
                    for side, mask in zip(sides, masks, strict=True)
                )
            )
        return meanings.select_top_k_per_row(strengths, meanings.MAX_CANDIDATES_PER_WORD)

    def get_borrowable_mask(self, code: str) -> Bools:
        """Return a mask of the alphabetic headwords, excluding function words."""
        language, keys = self.evidence.languages[code], self.evidence.words[code].keys
        default_pattern = (
            _SPACED_SYLLABLES_PATTERN if language.spaces == "syllables" else _WORD_PATTERN
        )
        pattern = regex.compile(
            (code == self.recipient and language.loan_pattern) or default_pattern
        )
        is_word = np.array([bool(pattern.fullmatch(key)) for key in keys], bool)
        is_headword = self.headwords[code].headword_ids == np.arange(len(keys))
        return np.asarray(is_word & is_headword & ~self._get_function_word_mask(code))

    def get_phonetic_candidate_mask(self) -> Bools:
        """Return a mask of the donor words that can be candidates without a semantic link.

        These are the lemmas, or all borrowable headwords if no lemma is known.
        """
        is_lemma, is_borrowable = (
            self.headwords[self.donor].is_lemma,
            self.get_borrowable_mask(self.donor),
        )
        return (is_borrowable & is_lemma) | self._is_installed if is_lemma.any() else is_borrowable

    def get_attested_mask(self, code: str) -> Bools:
        """Return a mask of the words in the input text and dictionaries."""
        if code != self.donor:
            return np.ones(len(self.evidence.words[code].keys), bool)
        return np.arange(len(self._is_installed)) < self._attested_donor_count

    def get_token_counts(self, code: str) -> Floats:
        return self.headwords[code].counts[:, TOKEN_COUNT_COLUMN].astype(float)

    def _add_donors(self, lemmas: list[str]) -> Bools:
        """Add installed `lemmas` to the donor's words, and return a mask of the content words."""
        lemma_ids = self.evidence.add_words(self.donor, lemmas)
        headword_ids, is_lemma, counts = self.headwords[self.donor]
        new_ids = np.arange(len(headword_ids), len(self.evidence.words[self.donor].keys))
        is_lemma = np.pad(is_lemma, (0, len(new_ids)))
        is_lemma[lemma_ids] = True
        counts = np.pad(counts, ((0, len(new_ids)), (0, 0)))
        self.headwords[self.donor] = HeadwordMap(np.append(headword_ids, new_ids), is_lemma, counts)
        is_installed = np.bincount(lemma_ids, minlength=len(is_lemma)) > 0
        return is_installed & ~self._get_function_word_mask(self.donor)

    def _get_function_word_mask(self, code: str) -> Bools:
        language = self.evidence.languages[code]
        function_words = set(language.to_key(language.function_words).split())
        return np.array([key in function_words for key in self.evidence.words[code].keys], bool)

    def _sum_links_by_headword(self, codes: LanguageCodePair, links: WordLinks) -> csr_array:
        shape = self.evidence.get_shape(codes)
        left, right = (self.headwords[code].headword_ids for code in codes)
        return links._replace(left=left[links.left], right=right[links.right]).to_matrix(shape)
