"""The JSON data embedded in the page. `PageData` in script/rows.js declares its type."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from curate.core.arrays import Numbering, pack
from curate.datasets.review.corrections import (
    Correction,
    PairKey,
    get_row_keys_for_recipients,
)
from curate.datasets.review.identity import WordIdentity
from curate.formats.tables.origins import parse_competing_origins
from curate.formats.tables.writer import format_column
from curate.phonology.languages import Language, load_language
from curate.publishing.export.correspondences import SegmentLink
from curate.publishing.report.charts import compute_regularity
from curate.publishing.report.ipa_grammar import build_ipa_grammar
from curate.publishing.report.rows import DECISION, EVIDENCE_COLUMNS, ORIGIN

_COLUMNS = (
    *("donor", "gloss", "example", "example_place"),
    *("other_donors", "original_donor", "original_kind"),
)
_CATEGORICAL_COLUMNS = ("kind", "split")
_FIRST_LINK_CODE = 0x100


def build_pair_data(
    rows: pd.DataFrame,
    alignments: Sequence[list[SegmentLink]],
    forms: pd.DataFrame,
    corrections: Mapping[PairKey, Correction],
    codes: tuple[str, str],
) -> tuple[dict[str, object], list[dict[str, str]]]:
    """Return the page data of a pair table, and the corrections' lines with the page's keys."""
    of_kind, correction_by_key = _disambiguate_by_kind(rows, corrections)
    columns = {name: format_column(rows[name]) for name in _COLUMNS if name in rows}
    columns |= {
        "recipient": rows["recipient"].str.normalize("NFC").tolist(),
        "origin": rows[ORIGIN].tolist(),
        "decision": rows[DECISION].tolist(),
        "of_kind": of_kind,
    }
    for name in rows.columns.intersection(["donor_ipa", "recipient_ipa"]):
        ipa_with_alignments = zip(format_column(rows[name]), alignments, strict=True)
        columns[name] = [
            "" if alignment else ipa for ipa, alignment in ipa_with_alignments
        ]  # else derived from links
    scores = rows["score"].to_numpy(float) if "score" in rows else np.full(len(rows), np.nan)
    categories = {name: format_column(rows[name]) for name in _CATEGORICAL_COLUMNS if name in rows}
    data = encode_rows(columns, categories, alignments, codes) | {
        "scores": scores.tolist(),
        # Pairs without a score come from a trusted list, and NaN sorts last.
        "reviewOrder": np.lexsort((np.array(compute_regularity(alignments)), scores)).tolist(),
        "forms": _group_forms_by_entry(forms),
    }
    return data, [line.cells | key._asdict() for key, line in correction_by_key.items()]


def encode_rows(
    columns: Mapping[str, list[str]],
    categories: Mapping[str, list[str]],
    alignments: Sequence[list[SegmentLink]],
    codes: tuple[str, str],
) -> dict[str, object]:
    """Return the page data that both kinds of report have. `categories` have few values."""
    identities = [WordIdentity(load_language(code)) for code in codes]
    links: Numbering[SegmentLink] = Numbering()
    link_ids, starts = pack(alignments, links)
    all_codes = "".join(map(chr, (_FIRST_LINK_CODE + link_ids).tolist()))
    link_codes = [all_codes[start:end] for start, end in pairwise(starts.tolist())]
    return {
        "codes": codes,
        "identities": [
            {"variants": identity.variants, "marks": identity.marks} for identity in identities
        ],
        "glossVariants": WordIdentity(Language(code="und")).variants,
        "ipaGrammar": build_ipa_grammar(),
        "columns": {
            name: _compress_sparse_column(cells)
            for name, cells in {**columns, "links": link_codes}.items()
        },
        "coded": {name: _encode_categorical_column(cells) for name, cells in categories.items()},
        "links": list(links),
    }


def build_evidence(rows: pd.DataFrame, extra_columns: Sequence[str] = ()) -> dict[str, object]:
    """Return the columns that only an open entry shows. The page parses them on first use."""
    names = [name for name in (*EVIDENCE_COLUMNS, *extra_columns) if name in rows]
    columns = {name: format_column(rows[name]) for name in names}
    competitors = enumerate(columns.pop("other_origins", []))
    return {
        "columns": {name: _compress_sparse_column(cells) for name, cells in columns.items()},
        "competitors": {row: parse_competing_origins(cell) for row, cell in competitors if cell},
    }


def _compress_sparse_column(cells: list[str]) -> list[str] | dict[int, str]:
    """Return the non-empty cells by row if most cells are empty, else `cells` unchanged."""
    if 2 * cells.count("") <= len(cells):
        return cells
    return {row: cell for row, cell in enumerate(cells) if cell}


def _encode_categorical_column(cells: list[str]) -> tuple[list[str], str]:
    """Encode a column as its distinct values and one character per row, counted from `0`."""
    values: Numbering[str] = Numbering()
    digits = "".join([chr(ord("0") + values[cell]) for cell in cells])
    return list(values), digits


def _disambiguate_by_kind(
    rows: pd.DataFrame, correction_by_key: Mapping[PairKey, Correction]
) -> tuple[list[str], dict[PairKey, Correction]]:
    """Return each row's `of_kind`, and the corrections with one key per row that they match.

    A pair that occurs both as a loan and as a name then has two separate decisions.
    """
    duplicate_recipients = rows["recipient"][rows["recipient"].duplicated()].str.normalize("NFC")
    keys = get_row_keys_for_recipients(
        rows, {*duplicate_recipients, *(key.recipient for key in correction_by_key)}
    )
    kind_counts = Counter(key.without_kind for key in set(keys.values()))
    ambiguous_keys = {
        key
        for key in keys.values()
        if key.of_kind and (kind_counts[key.without_kind] > 1 or key in correction_by_key)
    }
    disambiguated = dict(correction_by_key)
    for key in sorted(ambiguous_keys):
        if general := correction_by_key.get(key.without_kind):
            disambiguated.pop(key.without_kind, None)
            disambiguated.setdefault(key, general)
    of_kind = {row: key.of_kind for row, key in keys.items() if key in ambiguous_keys}
    return [of_kind.get(row, "") for row in range(len(rows))], disambiguated


def _group_forms_by_entry(forms: pd.DataFrame) -> dict[str, list[tuple[object, ...]]]:
    by_entry = defaultdict(list)
    forms = forms.sort_values("count", ascending=False, kind="stable")
    names = ("recipient", "form", "count", "example", "example_place")
    for entry, form, count, *example in zip(*(format_column(forms[n]) for n in names), strict=True):
        by_entry[entry].append((form, int(count) if count else None, *example))
    return by_entry
