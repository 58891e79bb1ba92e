"""The `mine-bitext` stage: from the user's parallel text and dictionaries to a list of loans."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from curate.borrowing.donor_sources import FETCHED_GLOSS_LANGUAGE, DonorSource
from curate.borrowing.mine import inputs, paper
from curate.borrowing.mine.entries import LoanEntries, build_entries
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.scoring import ScoringConfig, score_pairs
from curate.borrowing.mine.sources import build_evidence
from curate.borrowing.mine.verdicts import OTHER_DIRECTION
from curate.borrowing.origin.contacts import ContactTable, get_contacts, load_contacts
from curate.borrowing.prefetch import prefetch_vocabularies
from curate.core.progress import log
from curate.datasets.provenance.quoting import identify_unquotable_sources
from curate.errors import UsageError, format_option
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.pairs import build_pair_table
from curate.formats.tables.schema import load_schema_fields
from curate.phonology.languages import load_language, parse_pair
from curate.pronunciation.resources import LanguageFile, LanguageFiles, Resources
from curate.pronunciation.staleness import add_checksums
from curate.word_alignment.corpus import AlignerName, AlignmentConfig, open_worker_pool
from curate.word_alignment.links import Symmetrisation

PRESETS = ("default", "paper")
# Below one half, because the origin model understates the probability of the named donor.
THRESHOLD = 0.3
# The minimum number of reverse borrowings for the warning that suggests the reverse pair.
_MIN_REVERSED_COUNT = 20


class Mined(NamedTuple):
    """The result of `mine_bitext`.

    Attributes
    ----------
    kept, rejected : DataFrame
        The mined pairs, by descending score.
    translations : mapping of str to DataFrame
        The word translation tables, by `left-right` language pair.
    skipped : DataFrame
        The input lines that were skipped, with reasons.
    lines : dict of str to int
        The number of lines read, by `left-right` language pair.
    forms : DataFrame
        The attested forms of the kept and the rejected pairs.
    unread : dict of str to int
        The number of words that could not be pronounced, by language code.
    """

    kept: pd.DataFrame
    rejected: pd.DataFrame
    translations: Mapping[str, pd.DataFrame]
    skipped: pd.DataFrame
    lines: dict[str, int]
    forms: pd.DataFrame
    unread: dict[str, int]

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {len(self.kept):,} kept, {len(self.rejected):,} rejected, "
            f"{len(self.forms):,} forms>"
        )


def mine_bitext(
    paths: Sequence[Path],
    pair: str,
    resources: Resources,
    *,
    texts: LanguageFiles,
    pivot: str | None,
    dictionaries: Sequence[LanguageFile],
    other_donors: Mapping[str, DonorSource],
    contacts: Path | None,
    preset: str,
    threshold: float | None,
    aligner: AlignerName | None,
    symmetrize: Symmetrisation | None,
    links: Sequence[Path],
    tokenized: bool,
    seed: int,
    encoding: str,
    scheduler: str | None,
    shard_lines: int,
) -> Mined:
    """Find loanwords by their meanings, directly and through a pivot language."""
    languages = parse_pair(pair)
    for code in other_donors.keys() & {language.code for language in languages}:
        raise UsageError(
            f"{format_option('other_donors')} must be outside the pair {pair}; got '{code}'"
        )
    is_paper_preset = preset == "paper"
    alignment_config = AlignmentConfig(
        languages,
        "given" if tokenized or links else "words",
        aligner or ("fast_align" if is_paper_preset else "builtin"),
        symmetrize or ("grow-diag-final-and" if is_paper_preset else None),
        seed,
    ).validate()
    for code in resources.lexicons.keys() - {*other_donors, *(side.code for side in languages)}:
        raise UsageError(f"{format_option('lexicons')} has '{code}', but the languages are {pair}")
    scoring_config = ScoringConfig(other_donors, load_contacts(contacts), resources, seed)
    gloss_language = load_language(pivot or FETCHED_GLOSS_LANGUAGE)
    with prefetch_vocabularies(other_donors, gloss_language, resources), threadpool_limits(1):
        dictionary_by_file = inputs.read_dictionaries(dictionaries)
        pivot = inputs.choose_pivot(pivot, dictionary_by_file.values(), languages)
        corpora = inputs.find_corpora(
            paths, texts, dictionary_by_file, links, languages, pivot, encoding
        )
        all_languages = [*languages, *([load_language(pivot)] if pivot else [])]
        with open_worker_pool(scheduler, shard_lines) as pool:
            evidence, skipped, line_counts = build_evidence(
                corpora, all_languages, alignment_config, pool, words_only=is_paper_preset
            )
        headword_index = HeadwordIndex(
            evidence, languages, pivot, group_by_headword=not is_paper_preset
        )
        bitexts = {codes: corpus.bitexts for codes, corpus in corpora.items()}
        if is_paper_preset:
            loan_entries = paper.build_entries(headword_index, bitexts, scoring_config)
        else:
            loan_entries = build_entries(
                headword_index,
                score_pairs(headword_index, headword_index.compute_strengths(), scoring_config),
                bitexts,
            )
    if threshold is None:
        threshold = paper.THRESHOLD if is_paper_preset else THRESHOLD
    kept, rejected = _apply_threshold(loan_entries, headword_index, threshold)
    unquotable_sources = identify_unquotable_sources(chain.from_iterable(bitexts.values()))
    kept.attrs["sources"] = [*headword_index.list_installed_sources(), *unquotable_sources]
    _warn_if_pair_reversed(kept, rejected, headword_index, scoring_config.contacts)
    forms = loan_entries.forms.reset_index(drop=True)
    return Mined(
        kept,
        rejected,
        evidence.build_translation_tables(),
        skipped,
        line_counts,
        forms,
        loan_entries.unreadable_counts,
    )


def _apply_threshold(
    loan_entries: LoanEntries, headword_index: HeadwordIndex, threshold: float
) -> Outcome:
    """Sort the pairs by descending score and partition them. Rejected rows keep all columns."""
    table = loan_entries.table.assign(score=loan_entries.table["score"].astype(float).round(3))
    table = table.sort_values(
        ["score", "count", "recipient"], ascending=[False, False, True], kind="stable"
    )
    reasons = np.where(
        table["score"] < threshold, f"low score: under {threshold:g}", table["rejection_reason"]
    )
    if "donor_ipa" in table:
        table = add_checksums(table.assign(recipient_ipa="", recipient_ipa_source=""))
    table = build_pair_table(
        table.filter(list(load_schema_fields("pairs"))),
        headword_index.donor,
        headword_index.recipient,
    )
    kept, rejected = partition_rows(table, reasons.tolist(), table["source"].tolist())
    return Outcome(kept.reset_index(drop=True), rejected.reset_index(drop=True))


def _warn_if_pair_reversed(
    kept: pd.DataFrame,
    rejected: pd.DataFrame,
    headword_index: HeadwordIndex,
    contacts: ContactTable,
) -> None:
    """Advise the reverse pair, unless the contact table says that it has no loans either."""
    reversed_count = rejected["reason"].str.startswith(OTHER_DIRECTION).sum()
    known_donors = get_contacts(contacts, headword_index.donor).donors
    is_plausible = headword_index.recipient in known_donors or not known_donors
    if is_plausible and reversed_count > max(_MIN_REVERSED_COUNT, (kept["kind"] == "loan").sum()):
        log.warning(
            "%s pairs were rejected as loans in the opposite direction. Try %s %s-%s",
            *(
                f"{reversed_count:,}",
                format_option("pair"),
                headword_index.recipient,
                headword_index.donor,
            ),
        )
