"""The candidate donors of each language in a word list."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np

from curate.borrowing.donor_sources import (
    DonorSource,
    find_available_sources,
    find_fetched_dictionaries,
)
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin.contacts import ContactTable, get_contacts
from curate.borrowing.origin.donors import Donor, find_candidates
from curate.core.progress import log, start_task
from curate.errors import DataError

# Screening matches a sample of words against each dictionary, and keeps the best few languages.
_SAMPLE_SIZE, _MIN_MATCH_SHARE, _MAX_SCREENED_DONORS = 1_500, 0.01, 8
_MIN_MATCH_LOG_ODDS = 2.0

VocabularyLoader = Callable[[str, DonorSource], Vocabulary]


def select_default_sources(
    recipient: Vocabulary, contacts: ContactTable, workdir: Path, load: VocabularyLoader, seed: int
) -> dict[str, DonorSource]:
    """Return the recipient's contact languages, or else the fetched languages that match it."""
    code = recipient.language.code
    if codes := get_contacts(contacts, code).donors:
        sources = find_available_sources(codes, workdir)
        if missing := [donor for donor in codes if donor not in sources]:
            log.info(
                "No words are fetched or installed for the contact languages %s", ", ".join(missing)
            )
        return sources
    paths = find_fetched_dictionaries(None, workdir)
    sources = {other: DonorSource(path) for other, path in paths.items() if other != code}
    sample = recipient.take(np.random.default_rng(seed).permutation(recipient.size)[:_SAMPLE_SIZE])
    shares = {}
    with start_task("Screening dictionaries for donors", len(sources)) as advance:
        for donor in load_donors(sources, load):
            best = find_candidates(sample, donor, seed).table.drop_duplicates("word")
            shares[donor.code] = (best["log_odds"] > _MIN_MATCH_LOG_ODDS).sum() / sample.size
            advance(1)
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)[:_MAX_SCREENED_DONORS]
    return {other: sources[other] for other in ranked if shares[other] >= _MIN_MATCH_SHARE}


def load_donors(sources: Mapping[str, DonorSource], load: VocabularyLoader) -> Iterator[Donor]:
    """Load each source. An unreadable one is reported and skipped, unless the user named it."""
    for code, source in sources.items():
        try:
            yield Donor(load(code, source))
        except DataError as error:
            if source.is_explicit:
                raise
            log.warning("Skipping the donor language '%s': %s", code, error)
