"""OT training data: pronounced training rows, lexicons and translations."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from curate.core.arrays import Bools
from curate.core.progress import log
from curate.datasets.review.apply import correct_table
from curate.datasets.split.training_rows import select_training_rows
from curate.errors import DataError, format_option
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.pairs import get_language_pair
from curate.phonology.languages import Language, LanguagePair
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.lexicon_reader import Lexicon
from curate.pronunciation.pronounce_pairs import transcribe_side
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import TranscriptionResult, get_pair_error
from curate.training.ot.headwords import list_headword_sources
from curate.training.ot.learn.attested import AttestedLoan, group_by_loanword
from curate.training.ot.learn.training_set import OTTrainingSet
from curate.training.ot.lexicon_index.excerpts import build_pronouncer_for_words
from curate.training.ot.lexicon_index.gloss_index import GlossIndex, Translations
from curate.training.ot.lexicon_index.index import LexiconIndex, build_index
from curate.training.ot.lexicon_index.installed import (
    list_installed_sources,
    load_installed_lexicon,
    load_installed_vocabulary,
)
from curate.training.ot.lexicons import load_donor_translations, load_lexicon_index
from curate.training.ot.settings import OTSettings


class OTTrainingData:
    """`index` is the donor lexicon, and `recipient_index` the user's recipient lexicon, if any.

    If `needs_search` is false, no installed lexicon is built.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        kinds: Sequence[str],
        resources: Resources,
        settings: OTSettings,
        *,
        needs_search: bool = True,
    ) -> None:
        # A lexicon may be a word list without IPA here, so only `_pronounce_side` uses it.
        reviewed = correct_table(table, Resources(corrections=resources.corrections))
        self.rows = reviewed.apply_stage(lambda rows: select_training_rows(rows, kinds))
        self.pair = get_language_pair(self.rows.kept)
        self._lexicon_paths, self._needs_search = (
            resources.get_pair_lexicons(self.pair),
            needs_search,
        )
        self.index = self._load_user_index(self.pair.donor)
        if self.index is None and needs_search:
            self.index = load_installed_lexicon(self.pair.donor)
        self.recipient_index = self._load_user_index(self.pair.recipient)
        self.translations: Translations = {}
        if settings.uses_meaning:
            self.translations = load_donor_translations(resources, self.pair.donor)
        elif resources.translations:
            log.warning("Preset '%s' ignores translations", settings.preset)
        self._donor_readings = self._pronounce_side("donor", self.pair.donor, self.index)
        loans = self._pronounce_side("recipient", self.pair.recipient, self.recipient_index)
        self._loan_readings = list(map(settings.select_variants, loans))
        self.rejection_reasons = list(
            map(get_pair_error, self._donor_readings, self._loan_readings)
        )
        self.is_usable: Bools = np.array(self.rejection_reasons) == ""

    @property
    def installed_sources(self) -> list[str]:
        """The installed sources that the model embeds or learns from, excluding user files."""
        installed = (language for language in self.pair if language.code not in self._lexicon_paths)
        names = [name for language in installed for name in list_installed_sources(language)]
        for language in self.pair:
            if language.code in self._lexicon_paths:
                names += list_headword_sources(self._lexicon_paths[language.code], language)
        return list(dict.fromkeys(names))

    @cached_property
    def meanings(self) -> GlossIndex | None:
        return (
            GlossIndex(self.translations, self.index) if self.translations and self.index else None
        )

    def get_attested_loans(self, row_mask: Bools) -> list[AttestedLoan]:
        row_indices = np.flatnonzero(row_mask).tolist()
        loans, donors = (
            [self._loan_readings[k] for k in row_indices],
            [self._donor_readings[k] for k in row_indices],
        )
        return group_by_loanword(self.rows.kept[row_mask], self.pair.recipient, loans, donors)

    def get_pronounced_rows(self) -> pd.DataFrame:
        """Return the usable rows with their training IPA. Of variants, prefer the table's."""
        rows = self.rows.kept
        table_ipa = rows["donor_ipa"].tolist() if "donor_ipa" in rows else [""] * len(rows)
        donor_ipa = [
            ipa if ipa in reading.variants else reading.ipa
            for ipa, reading in zip(table_ipa, self._donor_readings, strict=True)
        ]
        loan_ipa = [strip_ipa_stress_and_boundaries(loan.ipa) for loan in self._loan_readings]
        return rows.assign(donor_ipa=donor_ipa, recipient_ipa=loan_ipa)[self.is_usable]

    def build_training_set(self, row_mask: Bools, seed: int) -> OTTrainingSet:
        if not (attested := self.get_attested_loans(row_mask)):
            reason = next(filter(None, self.rejection_reasons), "too few rows")
            raise DataError(
                f"{get_table_name(self.rows.kept)}: there are no pairs to train on ({reason})"
            )
        index = self.index or self._index_attested_donors(attested)
        return OTTrainingSet(self.pair, attested, index, self.meanings, seed)

    def _load_user_index(self, language: Language) -> LexiconIndex | None:
        path = self._lexicon_paths.get(language.code)
        return load_lexicon_index(path, language) if path else None

    def _pronounce_side(
        self, side: str, language: Language, index: LexiconIndex | None
    ) -> list[TranscriptionResult]:
        pronouncer = build_pronouncer_for_words(self.rows.kept[side].tolist(), language, index)
        return transcribe_side(
            self.rows.kept, side, pronouncer, recompute=language.code in self._lexicon_paths
        )

    def _index_attested_donors(self, attested: Sequence[AttestedLoan]) -> LexiconIndex:
        if self._needs_search:
            code = self.pair.donor.code
            log.warning(
                "Without a donor lexicon, `donors` can return only the donors in this table. %s",
                format_lexicon_hint(code),
            )
        entries = dict.fromkeys(
            (word, ipa)
            for loan in attested
            for word, variants in loan.donors.items()
            for ipa in variants
        )
        words, sounds = map(list, zip(*entries, strict=True))
        return build_index(Lexicon(words, sounds, [0.0] * len(words)), self.pair.donor)


def cache_training_indices(pair: LanguagePair, lexicons: Mapping[str, Path]) -> None:
    """Build and cache the indices that training on `pair` with `lexicons` will load."""
    donor, recipient = pair
    path = lexicons.get(donor.code)
    index = load_lexicon_index(path, donor) if path else load_installed_lexicon(donor)
    if index and (translations := load_donor_translations(Resources(lexicons), donor)):
        GlossIndex(translations, index).load_postings()
    if recipient.code not in lexicons:
        load_installed_vocabulary(recipient)


def format_lexicon_hint(code: str) -> str:
    """Mention the recipe key too, because `curate run` has no lexicon option."""
    return (
        f"Pass one to `train ot`: {format_option('lexicons')} {code}=FILE, "
        f'or lexicon = ["{code}=FILE"] in its step of a recipe'
    )
