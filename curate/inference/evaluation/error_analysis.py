"""Classifying wrong answers into the categories of Blair & Ingram's Tables 1 to 4."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from rapidfuzz.distance import Levenshtein

from curate.phonology.features import LENGTH, describe_segment, is_vowel
from curate.phonology.languages import Language
from curate.phonology.segments import BOUNDARY, EMPTY, GROUPS, split_long_vowels
from curate.training.evaluation import PredictionTrial

CATEGORIES = (
    *("schwa colouring", "vowel length", "gemination", "epenthesis", "epenthetic vowel"),
    *("compound boundary", "diphthong", "other vowel", "other consonant", "affix"),
    *("other", "no answer"),
)
_MAX_EXAMPLE_COUNT = 5


class SegmentOrigin(NamedTuple):
    """The alignment of one segment of the expected loanword. `group` may also be `affix`."""

    segment: str
    group: str
    donor: str = ""
    in_diphthong: bool = False
    at_boundary: bool = False


def categorise_errors(
    trials: Sequence[PredictionTrial], aligned: pd.DataFrame, donor: Language
) -> list[set[str]]:
    """Return the error categories of each trial's first answer; an empty set if it is correct."""
    columns = ["donor", "recipient", "donor_ipa", "prefix", *GROUPS, "suffix"]
    rows = {
        (donor.to_key(word), loan): alignment
        for word, loan, *alignment in aligned[columns].to_numpy().tolist()
    }
    categories: list[set[str]] = []
    for trial in trials:
        row = rows.get((donor.to_key(trial.word), trial.expected))
        if trial.top1_credit == 1 or not trial.answers:
            categories.append(set() if trial.answers else {"no answer"})
        else:
            differences = (
                _iter_error_categories(_get_segment_origins(*row), trial.answers[0].ipa.split())
                if row
                else ()
            )
            categories.append(set(differences) or {"other"})
    return categories


def summarise_errors(
    trials: Sequence[PredictionTrial], categories: Sequence[set[str]]
) -> dict[str, dict[str, Any]]:
    """Return each category's word count and examples, preferring words with few other errors."""
    sorted_indices = sorted(range(len(trials)), key=lambda index: len(categories[index]))
    summary = {}
    for category in CATEGORIES:
        failed_trials = [trials[index] for index in sorted_indices if category in categories[index]]
        examples = [
            {
                "word": trial.word,
                "expected": trial.expected,
                "answer": trial.answers[0].word if trial.answers else "",
            }
            for trial in failed_trials[:_MAX_EXAMPLE_COUNT]
        ]
        summary[category] = {"count": len(failed_trials), "examples": examples}
    return summary


def _get_segment_origins(
    donor_ipa: str, prefix: str, head: str, consonant: str, vowel: str, suffix: str
) -> list[SegmentOrigin]:
    padded_segments = ["", *split_long_vowels(donor_ipa.split()), ""]
    indices = [
        index for index, segment in enumerate(padded_segments) if segment and segment != BOUNDARY
    ]
    origins = [SegmentOrigin(segment, "affix") for segment in prefix.split()]
    columns = zip(head.split(), consonant.split(), vowel.split(), strict=True)
    for index, group_segments in zip(indices, columns, strict=True):
        in_diphthong = any(map(_is_offglide, padded_segments[index : index + 2]))
        at_boundary = BOUNDARY in (padded_segments[index - 1], padded_segments[index + 1])
        for segment, group in zip(group_segments, GROUPS, strict=True):
            if segment != EMPTY:
                origins.append(
                    SegmentOrigin(segment, group, padded_segments[index], in_diphthong, at_boundary)
                )
    return origins + [SegmentOrigin(segment, "affix") for segment in suffix.split()]


def _is_offglide(segment: str) -> bool:
    return (
        segment not in ("", BOUNDARY)
        and is_vowel(segment)
        and not describe_segment(segment).syllabic
    )


def _iter_error_categories(origins: list[SegmentOrigin], answer: list[str]) -> Iterator[str]:
    expected = [origin.segment for origin in origins]
    for operation in Levenshtein.editops(expected, answer):
        tag, expected_index, answer_index = operation.tag, operation.src_pos, operation.dest_pos
        # An insertion is attributed to the preceding segment.
        origin = origins[max(0, expected_index - 1) if tag == "insert" else expected_index]
        if tag == "replace":
            category = _classify_substitution(origin, answer[answer_index])
        else:
            segments, index = (
                (answer, answer_index) if tag == "insert" else (expected, expected_index)
            )
            category = _classify_indel(origin, segments, index, tag == "insert")
        yield "affix" if origin.group == "affix" else category
        if origin.at_boundary and category in ("epenthesis", "gemination"):
            yield "compound boundary"


def _classify_substitution(origin: SegmentOrigin, answer: str) -> str:
    if not (is_vowel(origin.segment) and is_vowel(answer)):
        return "other consonant"
    if origin.in_diphthong:
        return "diphthong"
    if LENGTH in origin.segment + answer:
        return "vowel length"
    if origin.group == "vowel" and not is_vowel(origin.donor):
        return "epenthetic vowel"
    return (
        "schwa colouring"
        if describe_segment(origin.donor or answer).letter == "ə"
        else "other vowel"
    )


def _classify_indel(
    origin: SegmentOrigin, segments: list[str], index: int, is_insertion: bool
) -> str:
    """Return the category of `segments[index]`, which was inserted or deleted."""
    is_doubled = (
        segments[index] in segments[max(0, index - 1) : index] + segments[index + 1 : index + 2]
    )
    if not is_vowel(segments[index]):
        return "gemination" if is_doubled else "other consonant"
    if origin.in_diphthong:
        return "diphthong"
    if is_doubled or segments[index] == LENGTH:
        return "vowel length"
    is_epenthetic = not is_vowel(origin.segment) if is_insertion else origin.group == "vowel"
    return "epenthesis" if is_epenthetic else "other vowel"
