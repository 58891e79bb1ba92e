"""Select an example sentence for each form of a loan."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from curate.borrowing.mine.counts import UNQUOTABLE, unpack_example
from curate.borrowing.mine.evidence import LanguageCodePair
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.formats.bitext.corpora import Bitext

COLUMNS = ["example", "example_place"]


def add_examples(
    forms: pd.DataFrame,
    headword_index: HeadwordIndex,
    bitexts: Mapping[LanguageCodePair, Sequence[Bitext]],
) -> pd.DataFrame:
    """Add `COLUMNS`, and an `example_rank` that is lowest for the best.

    `forms` has the word IDs `form_word`, `donor_word` and `pivot_word`. Sentences are ranked
    by quotability, then by whether the form is linked to the donor or the pivot word.
    """
    candidate_tables = []
    for codes, column in (
        ((headword_index.recipient, headword_index.donor), "donor_word"),
        ((headword_index.recipient, headword_index.pivot or ""), "pivot_word"),
    ):
        if links := headword_index.evidence.bitext_links.get(codes):
            is_requested = np.isin(links.left, forms["form_word"])
            link_columns = {
                "form_word": links.left[is_requested],
                "partner": headword_index.headwords[codes[1]].headword_ids[
                    links.right[is_requested]
                ],
                "code": links.examples[is_requested],
            }
            rows = (
                forms[["form_word", column]]
                .reset_index(names="row")
                .merge(pd.DataFrame(link_columns))
            )
            candidate_tables.append(
                rows.assign(other_sense=rows["partner"] != rows[column], other=codes[1])
            )
    if not candidate_tables:
        return forms.assign(example="", example_place="", example_rank=0)
    candidates = pd.concat(candidate_tables).assign(
        unquotable=lambda rows: rows["code"] >= UNQUOTABLE
    )
    best = candidates.sort_values(["unquotable", "other_sense", "code", "other"]).drop_duplicates(
        "row"
    )
    sentences: dict[int, tuple[str, str]] = {}
    for other_code, rows in best.groupby("other"):
        locations = list(map(unpack_example, rows["code"].tolist()))
        by_location = _read_sentences(
            bitexts[headword_index.recipient, str(other_code)], set(locations)
        )
        sentences.update(
            zip(rows["row"].tolist(), map(by_location.__getitem__, locations), strict=True)
        )
    examples = pd.DataFrame(list(sentences.values()), list(sentences), COLUMNS)
    ranks = best.groupby(["unquotable", "other_sense"]).ngroup().set_axis(best["row"])
    examples["example_rank"] = ranks
    return forms.join(examples).fillna(dict.fromkeys(COLUMNS, ""))


def _read_sentences(
    bitexts: Sequence[Bitext], locations: set[tuple[int, int]]
) -> dict[tuple[int, int], tuple[str, str]]:
    """Return (sentence, `file:line`) for each (bitext index, segment index) in `locations`."""
    last_positions = dict(sorted(locations))
    sentences = {}
    for bitext_index, end in last_positions.items():
        bitext = bitexts[bitext_index]
        for position, (line, text, _) in enumerate(islice(bitext.read(), end + 1)):
            if (bitext_index, position) in locations:
                location = f"{bitext.files[0].name}:{line}"
                sentences[bitext_index, position] = " ".join(text.split()), location
    return sentences
