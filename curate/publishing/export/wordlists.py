"""Word lists for LingPy and EDICTOR, and pronunciation dictionaries like WikiPron's."""

from functools import cache
from pathlib import Path

import pandas as pd

from curate.formats.tables.manifest import get_sidecar_path
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.writer import write_table
from curate.phonology.languages.names import get_language_name
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.publishing.export.correspondences import (
    GAP,
    build_alignment_sites,
    iter_alignments,
    merge_length_marks,
)
from curate.publishing.export.dataset import ExportDataset, OriginDataset

_LINGPY = ["DOCULECT", "CONCEPT", "FORM", "IPA", "TOKENS", "COGID", "ALIGNMENT"]
_LINGPY_ORIGIN = ["ORIGIN_TYPE", "ORIGIN_SOURCE", "DONOR_LANG", "ROUTE"]


def write_lingpy(dataset: ExportDataset, path: Path) -> None:
    """Write two rows per pair, which share a COGID."""
    doculects = list(map(_get_doculect, dataset.codes))
    pairs = zip(
        dataset.get_text_rows(*SIDES, "kind"),
        dataset.get_concepts(),
        iter_alignments(dataset.table),
        strict=True,
    )
    rows = []
    for cognate_id, ((*words, kind), concept, alignment) in enumerate(pairs, 1):
        for doculect, word, sites in zip(
            doculects, words, build_alignment_sites(alignment), strict=True
        ):
            rows.append((*_build_lingpy_row(doculect, concept, word, cognate_id, sites), kind))
    _write_numbered_rows(pd.DataFrame(rows, columns=[*_LINGPY, "KIND"]), path)


def write_origin_lingpy(dataset: OriginDataset, path: Path) -> None:
    """Write a row for each word, and one with the same COGID for its etymon."""
    words = zip(
        dataset.get_text_rows("donor_lang", "language", "donor", "word"),
        dataset.get_text_rows("origin_type", "origin_source", "donor_lang", "route"),
        dataset.get_concepts(),
        dataset.phonetics[["donor_ipa", "recipient_ipa"]].to_numpy().tolist(),
        iter_alignments(dataset.phonetics),
        strict=True,
    )
    rows = []
    for cognate_id, (cells, origin, concept, ipa, alignment) in enumerate(words, 1):
        unaligned_sites = (
            merge_length_marks(strip_ipa_stress_and_boundaries(text).split()) for text in ipa
        )
        sites_by_side = build_alignment_sites(alignment) if alignment else unaligned_sites
        origins = [""] * len(origin), origin
        for language, word, sites, origin_cells in zip(
            cells[:2], cells[2:], sites_by_side, origins, strict=True
        ):
            if word:
                row = _build_lingpy_row(_get_doculect(language), concept, word, cognate_id, sites)
                rows.append((*row, *origin_cells))
    _write_numbered_rows(pd.DataFrame(rows, columns=[*_LINGPY, *_LINGPY_ORIGIN]), path)


@cache
def _get_doculect(language: str) -> str:
    is_code = language.islower() and language.isalpha()
    return (get_language_name(language) if is_code else language or "unknown").replace(" ", "_")


def _build_lingpy_row(
    doculect: str, concept: str, word: str, cognate_id: int, sites: list[str]
) -> tuple[object, ...]:
    tokens = [site for site in sites if site != GAP]
    return doculect, concept, word, "".join(tokens), " ".join(tokens), cognate_id, " ".join(sites)


def _write_numbered_rows(table: pd.DataFrame, path: Path) -> None:
    table.insert(0, "ID", range(1, len(table) + 1))
    write_table(table, path)


def write_wikipron(dataset: ExportDataset, path: Path) -> None:
    """Write recipients to `path` and donors to a side file: the format holds one language."""
    for side, target in (("recipient", path), ("donor", get_sidecar_path(path, "donor"))):
        entries = dataset.get_text_rows(side, f"{side}_ipa")
        lines = {f"{word}\t{strip_ipa_stress_and_boundaries(ipa)}\n" for word, ipa in entries}
        target.write_bytes("".join(sorted(lines)).encode())
