"""Resolving each line of a corrections file to the one pair that it names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import msgspec
import pandas as pd

from curate.datasets.review.corrections import (
    ACCEPT,
    ADD,
    Correction,
    PairKey,
    get_row_keys,
    get_row_keys_for_recipients,
    merge_lines,
)
from curate.datasets.review.identity import PairIdentity, load_pair_identity
from curate.datasets.review.row_corrections import REJECTED, REPEATED
from curate.datasets.review.side_files import UpstreamSteps
from curate.formats.tables.outcome import Outcome

# Key in `DataFrame.attrs` of the pairs that corrections removed in this process, as JSON.
_REMOVED_PAIRS_ATTR = "removed_pairs"


class MatchedCorrections(NamedTuple):
    """`corrections` uses the table's spellings. `ambiguous` maps a line's key to its candidates."""

    corrections: dict[PairKey, Correction]
    ambiguous: dict[PairKey, list[PairKey]]


def match_lines(
    lines: Sequence[Correction],
    outcome: Outcome,
    upstream: UpstreamSteps,
    forms: pd.DataFrame,
    *,
    is_reapplied: bool = False,
) -> MatchedCorrections:
    """Respell each line as the pair that it names, and merge the lines of each pair in order.

    Removed and added pairs are candidates too, so a line resolves to the same pair before and
    after the file is applied. A line that matches no pair, or several, keeps its spelling.
    If `is_reapplied`, upstream rejected rows, which may be many, are read only if a line
    may match a row, or another line, in another spelling.
    """
    kept_keys = get_row_keys_for_recipients(outcome.kept, {line.key.recipient for line in lines})
    exact_keys = {*kept_keys.values(), *(key.without_kind for key in kept_keys.values())}
    inexact_keys = {line.key for line in lines} - exact_keys
    if not inexact_keys:
        return MatchedCorrections(merge_lines(lines), {})

    identity = load_pair_identity(*outcome)
    index = _PairIndex(identity, lines)
    index.add_rows(outcome.kept, _Rank.LISTED)
    index.add_keys(_get_removed_pairs(outcome.kept), _Rank.LISTED)
    index.add_rejected_rows(outcome.rejected)
    index.add_keys(_iter_form_keys(outcome.kept, forms, index), _Rank.FORM)
    folded_recipients = {identity.recipient.fold_letters(key.recipient) for key in inexact_keys}
    may_share_pair = len(folded_recipients) < len(inexact_keys)
    if not is_reapplied or may_share_pair or any(map(index.find_matches, inexact_keys)):
        for rejected in upstream.rejected:
            index.add_rejected_rows(rejected)
    for line in lines:
        matches = index.find_matches(line.key)
        if line.decision == ADD and not matches:
            kind = line.key.of_kind or line.cells.get("kind", "loan")
            index.add_keys([line.key._replace(of_kind=kind)], _Rank.LISTED)
        elif line.decision in (ACCEPT, ADD) and len(matches) == 1:
            index.promote_pair(matches[0])

    respelled_lines, ambiguous = [], {}
    for line in lines:
        matches = index.find_matches(line.key)
        if len(matches) > 1:
            ambiguous[line.key] = matches
        respelled_lines.append(line.respell_as(matches[0]) if len(matches) == 1 else line)
    return MatchedCorrections(merge_lines(respelled_lines), ambiguous)


def record_removed_pairs(table: pd.DataFrame, source: pd.DataFrame, rejected: pd.DataFrame) -> None:
    """Store in `table.attrs` the pairs removed from `source` earlier, and those of `rejected`."""
    keys = {*_get_removed_pairs(source), *get_row_keys(rejected[_is_rejected_in_review(rejected)])}
    # pandas deep-copies `attrs` in every operation, which is free for a string.
    table.attrs[_REMOVED_PAIRS_ATTR] = msgspec.json.encode(sorted(keys)).decode()


def _get_removed_pairs(table: pd.DataFrame) -> list[PairKey]:
    return msgspec.json.decode(table.attrs.get(_REMOVED_PAIRS_ATTR, "[]"), type=list[PairKey])


def _is_rejected_in_review(rejected: pd.DataFrame) -> "pd.Series[bool]":
    return rejected["reason"].str.startswith((REJECTED, REPEATED))


class _Rank(IntEnum):
    """Precedence among equally exact matches; the lowest wins."""

    LISTED = 0  # kept, or rejected in review
    FORM = 1  # an attested form, with the donor of its entry
    FILTERED = 2  # rejected by a stage


class _PairIndex:
    """The pairs whose recipient has the letters of the recipient of one of `lines`."""

    def __init__(self, identity: PairIdentity, lines: Sequence[Correction]) -> None:
        self._identity = identity
        self._fold = identity.recipient.fold_letters
        self._ranks: dict[str, dict[PairKey, _Rank]] = {
            self._fold(line.key.recipient): {} for line in lines
        }

    def select_recipients(self, words: "pd.Series[str]") -> set[str]:
        distinct_words = words.dropna().drop_duplicates().astype(str).str.normalize("NFC").tolist()
        return {word for word in distinct_words if self._fold(word) in self._ranks}

    def add_rows(self, table: pd.DataFrame, rank: _Rank) -> None:
        if "donor" in table and "recipient" in table:
            recipients = self.select_recipients(table["recipient"])
            self.add_keys(get_row_keys_for_recipients(table, recipients).values(), rank)

    def add_rejected_rows(self, rejected: pd.DataFrame) -> None:
        is_reviewed = _is_rejected_in_review(rejected)
        self.add_rows(rejected[is_reviewed], _Rank.LISTED)
        self.add_rows(rejected[~is_reviewed], _Rank.FILTERED)

    def add_keys(self, keys: Iterable[PairKey], rank: _Rank) -> None:
        for key in keys:
            if (ranks := self._ranks.get(self._fold(key.recipient))) is not None:
                ranks[key] = min(rank, ranks.get(key, rank))

    def promote_pair(self, pair: PairKey) -> None:
        """Rank a filtered `pair` as listed, as it is once a correction has restored it."""
        ranks = self._ranks[self._fold(pair.recipient)]
        for key, rank in ranks.items():
            if key.without_kind == pair and rank == _Rank.FILTERED:
                ranks[key] = _Rank.LISTED

    def find_matches(self, key: PairKey) -> list[PairKey]:
        """Return the best matches, without kinds. Exact spellings precede `_Rank`."""
        pairs_by_priority = defaultdict(set)
        for candidate, rank in self._ranks[self._fold(key.recipient)].items():
            if (
                key.of_kind in ("", candidate.of_kind)
                and self._identity.donor.is_same_word(key.donor, candidate.donor)
                and self._identity.recipient.is_same_word(key.recipient, candidate.recipient)
            ):
                is_inexact = candidate.without_kind != key.without_kind
                priority = is_inexact, candidate.recipient != key.recipient, rank
                pairs_by_priority[priority].add(candidate.without_kind)
        return sorted(pairs_by_priority[min(pairs_by_priority)]) if pairs_by_priority else []


def _iter_form_keys(
    entries: pd.DataFrame, forms: pd.DataFrame, index: _PairIndex
) -> Iterator[PairKey]:
    if forms.empty:
        return
    spellings = forms["form"].astype(str).str.normalize("NFC")
    is_named = spellings.isin(index.select_recipients(spellings))
    headwords = forms["recipient"][is_named].astype(str).str.normalize("NFC")
    spellings_by_headword = defaultdict(list)
    for headword, spelling in zip(headwords, spellings[is_named], strict=True):
        spellings_by_headword[headword].append(spelling)
    for key in get_row_keys_for_recipients(entries, spellings_by_headword).values():
        for spelling in spellings_by_headword[key.recipient]:
            yield key._replace(recipient=spelling)
