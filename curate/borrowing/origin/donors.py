"""Matching a recipient's words against a candidate donor language."""

from typing import NamedTuple

from curate.borrowing.matching.matcher import match_donor
from curate.borrowing.matching.meanings import compute_meaning_strengths
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin.candidates import DonorCandidates, describe_candidates


class Donor(NamedTuple):
    """A donor language's words. `is_named` is as in `DonorCandidates`."""

    vocabulary: Vocabulary
    is_named: bool = True

    @property
    def code(self) -> str:
        return self.vocabulary.language.code


def find_candidates(recipient: Vocabulary, donor: Donor, seed: int) -> DonorCandidates:
    """Return the candidate table of one donor, by shared meanings and by sound."""
    strengths = compute_meaning_strengths(recipient.meanings, donor.vocabulary.meanings)
    matches = match_donor(recipient, donor.vocabulary, strengths, seed)
    return describe_candidates(recipient, matches, is_named=donor.is_named)
