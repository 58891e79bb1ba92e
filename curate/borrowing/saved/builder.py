"""Building an `OriginModel` from the analysis of one language."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from curate.borrowing.caching import memoize_result
from curate.borrowing.detect.recipient import Recipient
from curate.borrowing.matching.vocabulary import Vocabulary, to_keys
from curate.borrowing.origin import features
from curate.borrowing.origin.analysis import OriginAnalysis
from curate.borrowing.origin.classifier import SparseClassifier, compute_log_shares
from curate.borrowing.origin.labels import FROM_MODEL
from curate.borrowing.origin.word_features import hash_letter_ngrams
from curate.borrowing.saved.contributions import compute_contributions
from curate.borrowing.saved.fitting import fit_unlisted_arrays
from curate.borrowing.saved.letters import LetterClassifier
from curate.borrowing.saved.model import KIND, STORED_COLUMNS, OriginModel
from curate.borrowing.saved.storage import RecordTable, TextIndex, hash_texts, name_arrays
from curate.core.archive import Archive
from curate.core.arrays import Floats, Ragged, compute_offsets
from curate.core.progress import start_task
from curate.datasets.gather.detected import extract_citation_form
from curate.errors import UsageError, format_option
from curate.formats.dictionaries import Entry
from curate.formats.tables.origins import PROBABILITY_COLUMNS
from curate.phonology.languages import Language


def build_origin_model(
    table: pd.DataFrame, recipients: Sequence[Recipient], gloss_language: Language, seed: int
) -> OriginModel:
    """Return the model of the only item of `recipients`, whose origin table is `table`."""
    if len(recipients) > 1:
        raise UsageError(
            f"{format_option('save')} requires one language, but the list has {len(recipients)}; "
            f"pass {format_option('language')}"
        )
    (recipient,) = recipients
    vocabulary, analysis = recipient.words.vocabulary, recipient.analysis
    rows = table.iloc[recipient.rows.table.index]
    is_scored = rows["loan_probability"].notna().to_numpy()
    entries = [e for e, keep in zip(recipient.rows.get_entries(), is_scored, strict=True) if keep]
    rows = _format_rows(rows[is_scored], entries)
    with threadpool_limits(1):
        origins, targets, contributions = _merge_origins(analysis)
    weights = analysis.problem.is_representative.astype(float)
    letters, letter_scores = _fit_letters(vocabulary.keys, targets, weights, seed)
    header = {
        "language": msgspec.to_builtins(vocabulary.language),
        "gloss_language": msgspec.to_builtins(gloss_language),
        "origins": origins,
        "feature_groups": list(contributions),
        "seed": seed,
    }
    arrays: dict[str, NDArray[Any]] = {
        "is_name": np.array([entry.is_name for entry in entries], bool),
        "homograph_ids": pd.factorize(rows["word"].map(vocabulary.language.to_key))[0],
        "word_by_row": recipient.words.word_by_row[is_scored],
        "probabilities": targets.astype(np.float16),
        "contributions": np.stack(list(contributions.values()), axis=2).astype(np.float16),
    }
    arrays |= name_arrays("records", RecordTable.build(rows.to_numpy().tolist()))
    for name, index in _build_indexes(rows, entries, vocabulary).items():
        arrays |= name_arrays(name, index)
    arrays |= name_arrays("letters", letters)
    listed_model = OriginModel(Archive(KIND, header, arrays))
    with start_task("Fitting the model of unlisted words"), threadpool_limits(1):
        unlisted_arrays = fit_unlisted_arrays(listed_model, recipient, targets, letter_scores, seed)
    return OriginModel(Archive(KIND, header, arrays | unlisted_arrays))


def _merge_origins(analysis: OriginAnalysis) -> tuple[list[str], Floats, dict[str, Floats]]:
    """Return the saved origins' names, probabilities and contributions by feature group.

    Derived words count as native, and unnamed donors as unlisted. A merged origin has the
    contributions of its most probable member.
    """
    members = {"native": [features.NATIVE, features.DERIVED], "unlisted": [features.UNLISTED]}
    for column, donor in enumerate(analysis.problem.donors, features.FIRST_DONOR):
        members.setdefault(donor.code if donor.is_named else "unlisted", []).append(column)
    groups = [(np.array(group), analysis.probabilities[:, group]) for group in members.values()]
    best_columns = np.column_stack([group[values.argmax(axis=1)] for group, values in groups])
    return (
        list(members),
        np.column_stack([values.sum(axis=1) for _, values in groups]),
        {
            name: np.take_along_axis(values, best_columns, axis=1)
            for name, values in compute_contributions(analysis).items()
        },
    )


def _format_rows(rows: pd.DataFrame, entries: Sequence[Entry]) -> pd.DataFrame:
    """Return `STORED_COLUMNS` as text."""
    probabilities = {
        name: ["" if np.isnan(value) else f"{value:.3f}" for value in rows[name].tolist()]
        for name in PROBABILITY_COLUMNS
    }
    return rows.assign(
        word=[extract_citation_form(entry.headword) for entry in entries],
        gloss=["; ".join(entry.glosses) for entry in entries],
        **probabilities,
    )[list(STORED_COLUMNS)]


def _build_indexes(
    rows: pd.DataFrame, entries: Sequence[Entry], vocabulary: Vocabulary
) -> dict[str, TextIndex]:
    """Map exact spellings, keys and the keys of inflected forms to rows.

    Among homographs, common words precede names, lemmas precede cross-references, and labelled
    rows precede predicted ones. An unlabelled inflected entry resolves to its lemma's row.
    """
    language = vocabulary.language
    words, is_predicted = rows["word"].tolist(), (rows["origin_source"] == FROM_MODEL).tolist()
    keys = to_keys(words, language)
    order = sorted(
        (row for row, key in enumerate(keys) if key),
        key=lambda row: (
            entries[row].is_name,
            bool(entries[row].form_of),
            words[row] != language.lower(words[row]),
            is_predicted[row],
        ),
    )
    row_by_key = {keys[row]: row for row in reversed(order)}
    targets = np.array(order, int)
    for index, row in enumerate(order):
        if entries[row].relation == "inflection" and is_predicted[row]:
            targets[index] = row_by_key.get(language.to_key(entries[row].form_of), row)
    forms = [entry.forms for entry in entries]
    form_hashes = memoize_result(
        "form-hashes", Ragged, [vocabulary], forms, lambda: _hash_forms(forms, language)
    ).take(np.array(order, int))
    spellings = [language.normalise(words[row]) for row in order]
    return {
        "spellings": TextIndex.from_hashes(hash_texts(spellings), targets),
        "keys": TextIndex.from_hashes(hash_texts(keys[row] for row in order), targets),
        "forms": TextIndex.from_hashes(form_hashes.values, targets[form_hashes.row_indices]),
    }


def _hash_forms(paradigms: Sequence[Sequence[str]], language: Language) -> Ragged:
    """Return the hashes of the non-empty keys of each paradigm's forms."""
    keys = [list(filter(None, to_keys(forms, language))) for forms in paradigms]
    return Ragged(hash_texts(chain.from_iterable(keys)), compute_offsets(list(map(len, keys))))


def _fit_letters(
    keys: list[str], targets: Floats, weights: Floats, seed: int
) -> tuple[LetterClassifier, Floats]:
    """Return the classifier, and each word's out-of-fold scores."""
    classifier = SparseClassifier.build([hash_letter_ngrams(keys)], len(keys))
    rows = np.random.default_rng(seed).permutation(len(keys))
    coefficients, order = classifier.fit(rows, targets, weights), np.argsort(classifier.hashes)
    log_prior = compute_log_shares(targets, weights)
    return (
        LetterClassifier(classifier.hashes[order], coefficients[order], log_prior),
        classifier.cross_predict(targets, weights, seed),
    )
