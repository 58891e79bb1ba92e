"""Group matched pairs into entries: one row for each loan, with its forms as attestations."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.borrowing.matching import romanisation
from curate.borrowing.mine import examples
from curate.borrowing.mine.counts import TOKEN_COUNT_COLUMN
from curate.borrowing.mine.evidence import LanguageCodePair
from curate.borrowing.mine.glosses import select_glosses
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.homographs import disambiguate_pronunciations
from curate.borrowing.mine.scoring import ScoredPairs
from curate.borrowing.mine.stems import assign_entry_rows, select_consensus_stems
from curate.borrowing.mine.verdicts import classify_pairs
from curate.borrowing.mine.vocabularies import PronouncedHeadwords
from curate.core.arrays import Ints
from curate.core.progress import start_task
from curate.formats.bitext.corpora import Bitext
from curate.formats.tables.pairs import DICTIONARY_SOURCE
from curate.pronunciation.pronouncer import Pronouncer

FORM_COLUMNS = ["recipient", "form", "count", *examples.COLUMNS]


BitextsByPair = Mapping[LanguageCodePair, Sequence[Bitext]]


class LoanEntries(NamedTuple):
    """The pair table, the attested forms, and the unreadable word counts by language code.

    A row of `table` with a non-empty `rejection_reason` is rejected regardless of its score.
    """

    table: pd.DataFrame
    forms: pd.DataFrame
    unreadable_counts: dict[str, int]


def build_entries(
    headword_index: HeadwordIndex, scored: ScoredPairs, bitexts: BitextsByPair
) -> LoanEntries:
    """Classify the `scored` pairs, and merge those that are inflected forms of one loan."""
    pairs = classify_pairs(headword_index, scored)
    pairs["recipient"] = headword_index.get_spellings(
        headword_index.recipient, pairs["recipient_word"].to_numpy(int)
    )
    pairs["recipient_stem"] = select_consensus_stems(pairs, headword_index.pair.recipient)
    entry_by_row = assign_entry_rows(headword_index, pairs)
    forms = _map_forms_to_entries(headword_index, pairs, entry_by_row)
    pairs = pairs[entry_by_row == np.arange(len(pairs))]
    with start_task("Selecting spellings and examples"):
        pairs = pairs.assign(**_build_donor_columns(headword_index, scored.donors, pairs))
        table, forms = add_attestations(headword_index, pairs, forms, bitexts)
    return LoanEntries(table, forms, scored.unreadable_counts)


def add_attestations(
    headword_index: HeadwordIndex, pairs: pd.DataFrame, forms: pd.DataFrame, bitexts: BitextsByPair
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `pairs` with glosses, counts and examples, and the table of attested forms.

    `forms` maps each `form_word` (a word ID) to its `entry` (an index label of `pairs`).
    """
    words, form_words = (
        headword_index.evidence.words[headword_index.recipient],
        forms["form_word"].tolist(),
    )
    forms = forms.join(pairs[["recipient", "recipient_word", "donor_word", "pivot_word"]], "entry")
    forms["form"] = [words.forms[word] for word in form_words]
    forms["count"] = words.counts[form_words, TOKEN_COUNT_COLUMN]
    forms["is_inflected"] = forms["form_word"] != forms["recipient_word"]
    forms = examples.add_examples(
        forms[forms["count"] > 0].reset_index(drop=True), headword_index, bitexts
    )
    ranked_forms = forms.sort_values(["example_rank", "is_inflected"], kind="stable")
    table = pairs.join(ranked_forms.drop_duplicates("entry").set_index("entry")[examples.COLUMNS])
    table = table.fillna(dict.fromkeys(examples.COLUMNS, "")).assign(
        gloss=select_glosses(headword_index, pairs),
        count=forms.groupby("entry")["count"].sum().reindex(pairs.index, fill_value=0),
    )
    table["source"] = table["example_place"].replace("", DICTIONARY_SOURCE)
    forms = forms.sort_values(["recipient", "count", "form"], ascending=[True, False, True])
    return table, forms[FORM_COLUMNS].drop_duplicates(["recipient", "form"])


def _build_donor_columns(
    headword_index: HeadwordIndex, donors: PronouncedHeadwords, pairs: pd.DataFrame
) -> dict[str, list[str]]:
    """Return the `donor` column, and IPA columns for donors pronounced from a romanisation."""
    etymon_indices = pairs["etymon"].to_numpy(int)
    spellings = np.array(donors.vocabulary.spellings, object)[etymon_indices]
    rows = np.flatnonzero(donors.is_romanised[etymon_indices])
    if not len(rows):
        return {"donor": spellings.tolist()}
    pronunciations = np.full(len(pairs), "", object)
    variants = zip(etymon_indices[rows], pairs["variant"].to_numpy(int)[rows], strict=True)
    matched_pronunciations = [donors.vocabulary.pronunciations[donor][k] for donor, k in variants]
    pronouncer = Pronouncer(headword_index.pair.donor)
    pronunciations[rows] = disambiguate_pronunciations(
        headword_index, pairs.iloc[rows], matched_pronunciations, pronouncer
    )
    is_by_meaning = [
        selected_ipa != ipa
        for selected_ipa, ipa in zip(pronunciations[rows], matched_pronunciations, strict=True)
    ]
    dictionary_entries = [
        headword_index.get_entries(headword_index.donor, word)
        for word in donors.word_ids[etymon_indices[rows]].tolist()
    ]
    spellings[rows] = romanisation.select_vocalised_spellings(
        spellings[rows].tolist(),
        pronunciations[rows].tolist(),
        dictionary_entries,
        is_by_meaning,
        pronouncer,
    )
    sources = [ipa and romanisation.SOURCE for ipa in pronunciations]
    return {
        "donor": spellings.tolist(),
        "donor_ipa": pronunciations.tolist(),
        "donor_ipa_source": sources,
    }


def _map_forms_to_entries(
    headword_index: HeadwordIndex, pairs: pd.DataFrame, entry_by_row: Ints
) -> pd.DataFrame:
    headwords = headword_index.headwords[headword_index.recipient].headword_ids
    entry_by_headword = np.full(len(headwords), -1)
    entry_by_headword[pairs["recipient_word"].to_numpy(int)] = entry_by_row
    entry_by_word = entry_by_headword[headwords]
    return pd.DataFrame(
        {
            "form_word": np.flatnonzero(entry_by_word >= 0),
            "entry": entry_by_word[entry_by_word >= 0],
        }
    )
