"""Group a pair table by loanword for the OT learner."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from curate.core.arrays import Ints
from curate.phonology.languages import Language
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.ot.lexicon_index.gloss_index import NO_GLOSS_MATCHES, GlossIndex
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.search.queries import DonorQuery

if TYPE_CHECKING:
    import pandas as pd

_MAX_VARIANT_COUNT = 12


class AttestedLoan(NamedTuple):
    """A loanword's key, segments and gloss, and its donors, each with its pronunciations."""

    word: str
    ipa: str
    gloss: str
    donors: dict[str, tuple[str, ...]]
    variants: tuple[str, ...] = ()


def get_alternative_pronunciations(loan: TranscriptionResult) -> tuple[str, ...]:
    """Return the pronunciations of `loan` other than the first."""
    return tuple(map(strip_ipa_stress_and_boundaries, loan.variants[1:_MAX_VARIANT_COUNT]))


def group_by_loanword(
    rows: "pd.DataFrame",
    recipient: Language,
    loans: Sequence[TranscriptionResult],
    donors: Sequence[TranscriptionResult],
) -> list[AttestedLoan]:
    """Group `rows` by loanword key, in table order.

    A mined donor may be an inflected form, so its stem also counts as a correct donor.
    """
    text = rows.reindex(columns=["recipient", "donor", "donor_stem", "gloss"], fill_value="")
    loans_by_key: dict[str, AttestedLoan] = {}
    for (word, donor, stem, gloss), loan, reading in zip(
        text.to_numpy().tolist(), loans, donors, strict=True
    ):
        key = recipient.to_key(word)
        attested = loans_by_key.setdefault(
            key,
            AttestedLoan(
                key,
                strip_ipa_stress_and_boundaries(loan.ipa),
                "",
                {},
                get_alternative_pronunciations(loan),
            ),
        )
        attested.donors[donor] = reading.variants
        attested.donors.setdefault(stem or donor, ())
        if gloss not in attested.gloss.split("\t"):
            loans_by_key[key] = attested._replace(gloss=f"{attested.gloss}\t{gloss}".strip())
    return list(loans_by_key.values())


def build_query(loan: AttestedLoan, meanings: GlossIndex | None) -> DonorQuery:
    matches = meanings.match_gloss(loan.gloss) if meanings else NO_GLOSS_MATCHES
    return DonorQuery(loan.word, loan.ipa, matches, loan.variants)


def find_gold_donors(index: LexiconIndex, loan: AttestedLoan) -> Ints:
    """Return the word indices of the donors of `loan` that are in `index`."""
    return np.array(sorted({k for k in map(index.find_word, loan.donors) if k is not None}), int)
