"""The report on an origin table: every word of one language, with all its donors."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from string import ascii_lowercase

import pandas as pd

from curate.borrowing.origin.labels import LOAN, NATIVE
from curate.core.progress import track_task
from curate.datasets.gather.detected import (
    DONOR_THRESHOLD,
    LOAN_THRESHOLD,
    UNDETERMINED,
    is_detect_output,
    parse_probabilities,
)
from curate.datasets.provenance.job import Job
from curate.datasets.review.corrections import Correction, merge_lines
from curate.datasets.review.order import compute_review_order
from curate.datasets.review.sample import compute_list_id, summarize_word_sample
from curate.datasets.review.side_files import UpstreamSteps
from curate.datasets.review.word_corrections import NO_GLOSS, EntryKey, merge_word_lines
from curate.formats.tables.outcome import Outcome, keep_all_rows
from curate.formats.tables.writer import format_column
from curate.phonology.languages.names import find_language_code, get_language_name
from curate.pronunciation.resources import Resources
from curate.publishing.export.correspondences import SegmentLink, iter_alignments
from curate.publishing.export.input import align_donor_pairs
from curate.publishing.report.charts import Charts, build_charts
from curate.publishing.report.corrections_data import build_corrections_data, read_page_corrections
from curate.publishing.report.data import build_evidence, encode_rows
from curate.publishing.report.overview import build_origin_overview
from curate.publishing.report.page import PageContent, write_report
from curate.publishing.summary.counts import sort_origins
from curate.publishing.summary.origins import get_cells, get_origin_name, get_origins

_EVIDENCE_COLUMNS = (
    *("donor", "donor_lang", "donor_ipa", "donor_probability", "donor_lang_probability"),
    *("ipa", "part_of_speech", "form_of", "reason"),
)
# A donor with fewer aligned loans has no charts, unless it is the largest.
_MIN_CHARTED_LOAN_COUNT = 20
# Language codes that an `origin` cell would read as "no" and "not available".
_AMBIGUOUS_CODES = ("no", "na")


def is_single_language_origin_table(table: object) -> bool:
    return (
        isinstance(table, pd.DataFrame)
        and is_detect_output(table.columns)
        and len(set(get_cells(table, "language")) - {""}) <= 1
    )


@track_task("Building the report")
def build_origin_report(
    table: pd.DataFrame, job: Job, resources: Resources, plots: Sequence[str], title: str
) -> Outcome:
    """Write the report, and return the rows that it lists.

    The page shows `resources.corrections` as decisions; only `detect` applies them to the table.
    """
    lines = read_page_corrections(UpstreamSteps(table), resources)
    word_lines = merge_word_lines(lines or ())
    outcome, origins = keep_all_rows(table), get_origins(table)
    scores = parse_probabilities(table, "loan_probability")
    manifest = job.build_final_manifest(outcome)
    list_id = compute_list_id(manifest.get_steps())
    language = next(filter(None, get_cells(table, "language")), UNDETERMINED)
    codes = UNDETERMINED, find_language_code(language) or UNDETERMINED
    alignments, charts, etyma = _align_loans(table, resources)
    words = [unicodedata.normalize("NFC", word) for word in format_column(table["word"])]
    glosses = get_cells(table, "gloss")
    other_etyma = zip(get_cells(table, "other_donors"), etyma, strict=True)
    columns = {
        "recipient": words,
        "donor": etyma,
        "gloss": glosses,
        "of_gloss": _identify_homographs(words, glosses, word_lines),
        "other_donors": [cell if etymon else "" for cell, etymon in other_etyma],
    }
    counts = Counter(filter(None, origins))
    candidates = {NATIVE, LOAN, *counts, *filter(None, get_cells(table, "donor_lang"))}
    origin_names = {
        origin: get_origin_name(origin)
        for origin in sort_origins({origin: counts[origin] for origin in candidates})
    }
    categories = {"kind": origins, "origin_source": get_cells(table, "origin_source")}
    pair_lines = merge_lines(line for line in lines or () if line.names_pair)
    data = encode_rows(columns, categories, alignments, codes) | {
        "scores": scores,
        "reviewOrder": compute_review_order(table),
        "forms": {},
        "originNames": origin_names,
        "corrections": build_corrections_data((line.cells for line in pair_lines.values()), lines),
        "listId": list_id,
    }
    name = language if codes[1] == UNDETERMINED != language else get_language_name(codes[1])
    content = PageContent(
        title or f"Origins of {name} words",
        manifest,
        codes,
        ("Etymon", name),
        figures={"entries": len(table), "entries that are loans": counts.total() - counts[NATIVE]},
        overview=build_origin_overview(table, summarize_word_sample(word_lines.values(), list_id)),
        charts=charts,
        data=data,
        evidence=build_evidence(table.drop(columns="source", errors="ignore"), _EVIDENCE_COLUMNS),
        origin_names=origin_names,
        other_languages=_list_other_languages({*origin_names, codes[1]}),
    )
    job.save(lambda path: write_report(content, path, plots), outcome)
    return outcome


def _align_loans(
    table: pd.DataFrame, resources: Resources
) -> tuple[list[list[SegmentLink]], list[Charts], list[str]]:
    """Return each row's alignment, each donor's charts, and each row's etymon if it is certain."""
    table = table.reset_index(drop=True)
    alignments: list[list[SegmentLink]] = [[] for _ in table.index]
    charts: list[Charts] = []
    for pair_code, (pairs, _) in align_donor_pairs(table, Resources(resources.lexicons)).items():
        for row, alignment in zip(pairs.index, iter_alignments(pairs), strict=True):
            alignments[row] = alignment
        if len(pairs) >= (_MIN_CHARTED_LOAN_COUNT if charts else 1):
            charts.append(build_charts(pairs, alignments, pair_code.partition("-")[0]))
    cells = zip(
        get_cells(table, "donor"),
        parse_probabilities(table, "loan_probability"),
        parse_probabilities(table, "donor_probability"),
        strict=True,
    )
    etyma = [
        etymon if loan_probability >= LOAN_THRESHOLD and not probability < DONOR_THRESHOLD else ""
        for etymon, loan_probability, probability in cells
    ]
    return alignments, charts, etyma


def _identify_homographs(
    words: Sequence[str], glosses: Sequence[str], lines: Mapping[EntryKey, Correction]
) -> list[str]:
    """Return each row's `of_gloss`: its gloss before review if its word has other rows."""
    row_counts = Counter(words)
    originals = {(key.word, line.cells.get("gloss")): key.of_gloss for key, line in lines.items()}
    return [
        originals.get((word, gloss), gloss or NO_GLOSS) if row_counts[word] > 1 else ""
        for word, gloss in zip(words, glosses, strict=True)
    ]


def _list_other_languages(excluded_codes: Collection[str]) -> dict[str, str]:
    """Return the `origin` cell and name of each language with a two-letter code, sorted by name."""
    codes = ("".join(letters) for letters in product(ascii_lowercase, repeat=2))
    names = {
        get_language_name(code): code
        for code in codes
        if code not in excluded_codes and find_language_code(code) == code
    }
    return {
        name if code in _AMBIGUOUS_CODES else code: name for name, code in sorted(names.items())
    }
