"""Alignments as links from each whole donor segment to its reflexes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import pandas as pd

from curate.phonology.features import LENGTH
from curate.phonology.segments import BOUNDARY, EMPTY, GROUPS, STRESS, split_long_vowels

GAP = "-"


class SegmentLink(NamedTuple):
    """A donor segment ("" for an affix) and its recipient segments, head first."""

    donor: str
    reflexes: tuple[str, ...]
    stress: str = ""


WORD_BOUNDARY = SegmentLink(BOUNDARY, ())


def iter_alignments(table: pd.DataFrame) -> Iterator[list[SegmentLink]]:
    """Yield each row's links, or [] if it is unaligned. A long vowel is one segment."""
    names = ["donor_ipa", "prefix", "suffix", *GROUPS]
    columns = table.reindex(columns=names, fill_value="").fillna("")
    for donor, prefix, suffix, heads, consonants, vowels in zip(
        *(columns[name].tolist() for name in names), strict=True
    ):
        if not heads:
            yield []
            continue
        chunks = zip(heads.split(), consonants.split(), vowels.split(), strict=True)
        alignment = [SegmentLink("", tuple(prefix.split()))] if prefix else []
        for symbol in donor.split():
            if symbol == BOUNDARY:
                alignment.append(WORD_BOUNDARY)
                continue
            groups = next(chunks) + next(chunks) if _is_long(symbol) else next(chunks)
            alignment.append(_build_link(symbol, groups))
        if LENGTH in heads:
            _reattach_length_marks(alignment)
        if suffix:
            alignment.append(SegmentLink("", tuple(suffix.split())))
        yield alignment


@cache
def _is_long(symbol: str) -> bool:
    return len(split_long_vowels([symbol.lstrip(STRESS)])) > 1


@cache
def _build_link(symbol: str, groups: tuple[str, ...]) -> SegmentLink:
    reflex_text = " ".join(group for group in groups if group != EMPTY)
    donor, reflexes = symbol.lstrip(STRESS), reflex_text.replace(f" {LENGTH}", LENGTH).split()
    return SegmentLink(donor, tuple(reflexes), stress=symbol.removesuffix(donor))


def _reattach_length_marks(alignment: list[SegmentLink]) -> None:
    """Move a length mark at the start of a link to the preceding link's last reflex, in place."""
    for index in range(1, len(alignment)):
        previous, link = alignment[index - 1], alignment[index]
        if len(link.reflexes) > 1 and link.reflexes[0] == LENGTH and previous.reflexes:
            *leading, last = previous.reflexes
            alignment[index - 1] = previous._replace(reflexes=(*leading, last + LENGTH))
            alignment[index] = link._replace(reflexes=link.reflexes[1:])


def build_alignment_sites(
    alignment: list[SegmentLink], boundary: str = ""
) -> tuple[list[str], list[str]]:
    """Return the donor and recipient sites, with gaps. A length mark is not a separate site.

    A non-empty `boundary` is inserted between the donor's words.
    """
    donor_sites: list[str] = []
    recipient_sites: list[str] = []
    for link in alignment:
        if link == WORD_BOUNDARY and not boundary:
            continue
        width = max(1, len(link.reflexes))
        donor_sites += [
            boundary if link == WORD_BOUNDARY else link.donor or GAP,
            *[GAP] * (width - 1),
        ]
        recipient_sites += link.reflexes or [GAP]
    sites = zip(merge_length_marks(donor_sites), merge_length_marks(recipient_sites), strict=True)
    non_gap_sites = [site for site in sites if site != (GAP, GAP)]
    return [donor for donor, _ in non_gap_sites], [recipient for _, recipient in non_gap_sites]


def merge_length_marks(sites: list[str]) -> list[str]:
    """Append each standalone length mark to the preceding sound, and replace it with `GAP`."""
    merged, last_sound_index = list(sites), None
    for index, site in enumerate(sites):
        if site.startswith(LENGTH) and last_sound_index is not None:
            merged[last_sound_index] += site
            merged[index] = GAP
        elif site != GAP:
            last_sound_index = index
    return merged
