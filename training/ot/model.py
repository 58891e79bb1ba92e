"""A trained OT model: a grammar, its weights in either direction, and its donor lexicon."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from curate.core.archive import Archive
from curate.core.arrays import Floats, Ints
from curate.phonology.languages import LanguagePair
from curate.phonology.segments import strip_stress_and_boundaries
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.attested_pairs import AttestedPairs, load_attested_pairs
from curate.training.model import Answer
from curate.training.orthography import LearnedOrthography
from curate.training.ot import serialization
from curate.training.ot.adapt.adapter import WIDE_BEAM_WIDTH, Adapter
from curate.training.ot.adapt.answers import LoanwordPredictor, pack_donor_variants
from curate.training.ot.grammar.grammar import Grammar
from curate.training.ot.lexicon_index.gloss_index import Translations
from curate.training.ot.lexicon_index.index import LexiconIndex, load_embedded_index
from curate.training.ot.loan_classifier import LoanClassifier
from curate.training.ot.search.donor_search import DonorSearch
from curate.training.ot.settings import OTSettings
from curate.training.record import TrainingRecord, load_training_record


class EmbeddedResources(NamedTuple):
    """Compressed data stored in a model to make it self-contained. Field names are archive keys.

    `donors` and `loans` are the donor lexicon and the user's recipient lexicon, if any.
    `translations` may be empty. `pairs` holds the `LearnedPair`s.
    """

    donors: Ints
    loans: Ints
    translations: Ints
    pairs: Ints


class LearnedPair(NamedTuple):
    donor: str
    loanword: str
    loan_ipa: str


@dataclass(frozen=True, eq=False, kw_only=True)
class OTModel:
    """A weighted OT grammar.

    `production_vector` weights the constraints for adaptation, and `search_vector` for donor
    retrieval. `user_constraints` names the constraints from the user's files. `metrics` holds the
    accuracies measured in training.
    """

    pair: LanguagePair
    settings: OTSettings
    grammar: Grammar
    production_vector: Floats
    search_vector: Floats
    loan_classifier: LoanClassifier
    embedded: EmbeddedResources
    digests: dict[str, str]
    orthography: LearnedOrthography
    user_constraints: list[str]
    metrics: dict[str, float]
    trained_on: TrainingRecord | None
    attested_pairs: AttestedPairs | None
    kind = "ot"

    def __repr__(self) -> str:
        preset, constraint_count = self.settings.preset_label, len(self.grammar.names)
        return f"<OTModel {self.pair}, preset={preset}, constraints={constraint_count}>"

    @property
    def seed(self) -> int:
        return self.settings.seed

    @cached_property
    def weights(self) -> dict[str, float]:
        """Constraint weights for adapting donor words, by name."""
        return dict(zip(self.grammar.names, self.production_vector.tolist(), strict=True))

    @cached_property
    def search_weights(self) -> dict[str, float]:
        """Constraint weights for donor retrieval, by name."""
        return dict(zip(self.grammar.names, self.search_vector.tolist(), strict=True))

    @cached_property
    def adapter(self) -> Adapter:
        costs = self.grammar.compute_costs(self.production_vector)
        if self.settings.is_interpretable:
            return Adapter(self.grammar.space, costs, WIDE_BEAM_WIDTH)
        return Adapter(self.grammar.space, costs)

    def build_donor_search(self, index: LexiconIndex) -> DonorSearch:
        return DonorSearch(
            index, self.grammar.space, self.grammar.compute_costs(self.search_vector)
        )

    def load_lexicon(self, side: str) -> LexiconIndex | None:
        """Return the embedded lexicon for `side` ("donors" or "loans"), or None if absent."""
        if side not in self.digests:
            return None
        language = self.pair.donor if side == "donors" else self.pair.recipient
        return load_embedded_index(getattr(self.embedded, side), self.digests[side], language)

    @cached_property
    def translations(self) -> Translations:
        table: Translations = serialization.decompress_value(self.embedded.translations)
        return table

    @cached_property
    def learned_pairs(self) -> list[LearnedPair]:
        return [
            LearnedPair(*fields) for fields in serialization.decompress_value(self.embedded.pairs)
        ]

    def sample_donor_spellings(self) -> list[str]:
        if self.attested_pairs:
            return self.attested_pairs.sample_donors()
        return [pair.donor for pair in self.learned_pairs]

    def predict(
        self, words: Sequence[str], readings: Sequence[TranscriptionResult], top: int
    ) -> list[list[Answer]]:
        """Return the `top` best loanwords of each word, plus ties with the last."""
        return self._answerer.predict(readings, top)

    def compute_costs(
        self,
        words: Sequence[str],
        readings: Sequence[TranscriptionResult],
        loans: Sequence[Sequence[str]],
    ) -> list[float]:
        space = self.grammar.space
        word_indices, donors = pack_donor_variants(readings, space)
        forms = space.outputs.pack(
            " ".join(strip_stress_and_boundaries(loans[k])) for k in word_indices.tolist()
        )
        derived = self.adapter.derive(donors, forms)
        costs = np.full(len(words), np.inf)
        np.minimum.at(costs, word_indices[derived.is_feasible], derived.costs[derived.is_feasible])
        return list(costs.tolist())

    def explain(self, word: str, reading: TranscriptionResult) -> str:
        from curate.training.ot.tableaux.explain import build_explanation
        from curate.training.ot.tableaux.render import render_text

        return render_text(build_explanation(self, word, reading))

    def to_archive(self) -> Archive:
        header = serialization.OTHeader(
            pair=self.pair,
            settings=self.settings,
            digests=self.digests,
            spellings=self.orthography.table,
            spelling_rules=self.orthography.rules,
            repairs_script=self.orthography.repairs_script,
            user_constraints=self.user_constraints,
            metrics=self.metrics,
            **serialization.get_grammar_fields(self.grammar),
        )
        arrays = serialization.get_grammar_arrays(self.grammar)
        arrays |= {"production": self.production_vector, "search": self.search_vector}
        arrays |= self.loan_classifier._asdict() | self.embedded._asdict()
        if self.trained_on:
            arrays |= self.trained_on.to_arrays()
        if self.attested_pairs:
            arrays |= self.attested_pairs.to_arrays()
        return Archive(self.kind, msgspec.to_builtins(header), arrays)

    def save(self, path: str | Path) -> None:
        self.to_archive().save(Path(path))

    @cached_property
    def _answerer(self) -> LoanwordPredictor:
        return LoanwordPredictor(self.adapter, self.orthography)


def from_archive(archive: Archive) -> OTModel:
    header, arrays = msgspec.convert(archive.header, serialization.OTHeader), archive.arrays
    return OTModel(
        pair=header.pair,
        settings=header.settings,
        grammar=serialization.load_grammar(header, arrays),
        production_vector=arrays["production"],
        search_vector=arrays["search"],
        loan_classifier=LoanClassifier(*(arrays[name] for name in LoanClassifier._fields)),
        embedded=EmbeddedResources(*(arrays[name] for name in EmbeddedResources._fields)),
        digests=header.digests,
        orthography=LearnedOrthography(
            header.spellings,
            header.pair.recipient.geminate,
            header.spelling_rules,
            header.repairs_script,
        ),
        user_constraints=header.user_constraints,
        metrics=header.metrics,
        trained_on=load_training_record(arrays),
        attested_pairs=load_attested_pairs(arrays, header.pair.donor),
    )
