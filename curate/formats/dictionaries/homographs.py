"""Assignment of romanisations to homographs that share one article.

The ending of a citation form depends on its part of speech: the Arabic verb *sāʿada*, but the
noun *sāʿid*. Ending frequencies are estimated from articles with a single part of speech.
"""

from collections import Counter, defaultdict
from itertools import groupby

from curate.formats.dictionaries.dictionary import Entry

# An ending belongs to another part of speech if it is this many times as frequent there, and both
# have this many examples. Both are round numbers, checked on the Arabic donors of Swahili.
_MIN_FREQUENCY_RATIO, _MIN_EXAMPLE_COUNT = 4, 25

# Counts of the last letters of romanisations, by (part of speech, last letter of the headword).
_EndingCounts = defaultdict[tuple[str, str], Counter[str]]


def assign_homograph_romanisations(entries: list[Entry]) -> None:
    """Set `romanisations_of_others` in place, on entries that share an article."""
    romanised = (entry for entry in entries if entry.romanisations and entry.headword)
    articles = [list(group) for _, group in groupby(romanised, lambda entry: entry.line)]
    endings: _EndingCounts = defaultdict(Counter)
    example_counts = Counter[tuple[str, str]]()
    mixed_articles = []
    for article in articles:
        first = article[0]
        if any(entry.part_of_speech != first.part_of_speech for entry in article):
            mixed_articles.append(article)
        else:
            endings[_get_group_key(first)].update({form[-1] for form in first.romanisations})
            example_counts[_get_group_key(first)] += 1
    for article in mixed_articles:
        eligible = [
            entry
            for entry in article
            if example_counts[_get_group_key(entry)] >= _MIN_EXAMPLE_COUNT
        ]
        frequency_tables = [
            _compute_ending_frequencies(
                entry, endings[_get_group_key(entry)], example_counts[_get_group_key(entry)]
            )
            for entry in eligible
        ]
        for entry, frequencies in zip(eligible, frequency_tables, strict=True):
            excluded = tuple(
                form
                for form, frequency in frequencies.items()
                if any(
                    frequency * _MIN_FREQUENCY_RATIO < other_frequencies[form]
                    for other_frequencies in frequency_tables
                )
            )
            if len(excluded) < len(frequencies):
                entry.romanisations_of_others = excluded


def _get_group_key(entry: Entry) -> tuple[str, str]:
    return entry.part_of_speech, entry.headword[-1]


def _compute_ending_frequencies(
    entry: Entry, endings: Counter[str], example_count: int
) -> dict[str, float]:
    """Return, for each romanisation, the fraction of articles that have one with its ending."""
    return {form: endings[form[-1]] / example_count for form in entry.romanisations}
