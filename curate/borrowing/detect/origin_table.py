"""The origin table's columns for each word of an analysis."""

import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from curate.borrowing.matching import romanisation
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin import labels as label_values
from curate.borrowing.origin.analysis import OriginAnalysis
from curate.borrowing.origin.etyma import list_other_etyma
from curate.borrowing.origin.features import DERIVED, FIRST_DONOR, NATIVE, UNLISTED
from curate.borrowing.origin.labels import OriginLabel, read_etymology
from curate.borrowing.origin.routes import find_routes
from curate.borrowing.origin.weights import load_weights
from curate.core.arrays import Floats, Ints
from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.formats.dictionaries import Entry
from curate.formats.tables.origins import (
    ORIGIN_COLUMNS,
    CompetingOrigin,
    format_competing_origins,
)
from curate.pronunciation.pronouncer import Pronouncer

_ETYMON_COLUMNS = ("donor", "donor_ipa", "donor_gloss", "donor_romanisation", "other_donors")
# A candidate that is less probable than this, given its language, is not shown as the etymon.
_MIN_ETYMON_PROBABILITY = 0.1
_MIN_COMPETITOR_PROBABILITY, _MAX_COMPETITOR_COUNT = 0.05, 3
_MAX_GLOSS_COUNT = 2


def build_word_answers(
    analysis: OriginAnalysis, donors: Mapping[str, Vocabulary], *, use_etymologies: bool
) -> pd.DataFrame:
    """Return `ORIGIN_COLUMNS` for each word. `donors` has the vocabularies by language code."""
    problem, probabilities = analysis.problem, analysis.reported_probabilities
    vocabulary, rows = problem.words.vocabulary, np.arange(problem.size)
    loan_probabilities = probabilities[:, UNLISTED:].sum(axis=1).clip(max=1)
    is_loan = loan_probabilities >= LOAN_THRESHOLD
    # A native word's donor is only a best guess, so for it any named language beats `UNLISTED`.
    scores = probabilities[:, UNLISTED:].copy()
    scores[~is_loan, 0] = 0
    origins = UNLISTED + scores.argmax(axis=1)
    donor_indices = origins - FIRST_DONOR
    codes = np.array([*(donor.code for donor in problem.donors), ""], object)
    answers = pd.DataFrame("", rows, ORIGIN_COLUMNS, dtype=object).assign(
        loan_probability=loan_probabilities,
        donor_lang=codes[donor_indices],
        donor_lang_probability=probabilities[rows, origins],
        donor_probability=np.nan,
        origin_source=label_values.FROM_MODEL,
    )
    routes = find_routes(problem, analysis.features, donor_indices, load_weights().route)
    answers["route"] = [" ".join(codes[route]) for route in routes]
    is_derived = ~is_loan & (probabilities[:, DERIVED] > probabilities[:, NATIVE])
    bases = np.array(vocabulary.spellings, object)[problem.words.bases]
    answers["base"] = np.where(is_derived, bases, "")
    etyma = {}
    for index, (candidates, ranked) in enumerate(zip(problem.donors, analysis.etyma, strict=True)):
        if len(ranked) and candidates.is_named:
            is_chosen = donor_indices == index
            is_shown = is_chosen | (
                probabilities[:, FIRST_DONOR + index] >= _MIN_COMPETITOR_PROBABILITY
            )
            shown = ranked[is_shown[ranked["word"]]]
            etyma[index] = describe_etyma(shown, vocabulary, donors[candidates.code])
            chosen = etyma[index][is_chosen[etyma[index].index]]
            answers.loc[chosen.index, list(_ETYMON_COLUMNS)] = chosen[list(_ETYMON_COLUMNS)]
            answers.loc[chosen.index, "donor_probability"] = (
                chosen["etymon_probability"] * probabilities[chosen.index, FIRST_DONOR + index]
            )
            if use_etymologies:
                _copy_etymon_routes(answers, chosen, donors[candidates.code])
    verdicts = np.where(is_loan, origins, np.where(is_derived, DERIVED, NATIVE))
    answers["other_origins"] = _list_competitors(
        probabilities, verdicts, codes.tolist(), etyma, bases.tolist()
    )
    return answers


def apply_labels(answers: pd.DataFrame, labels: Sequence[OriginLabel]) -> pd.DataFrame:
    """Overwrite each row of `answers` that has a label, where the two differ."""
    columns = {name: answers[name].tolist() for name in answers}
    for row, label in enumerate(labels):
        if not label.origin:
            continue
        is_loan = label.origin != label_values.NATIVE
        cells: dict[str, object] = {
            "loan_probability": float(is_loan),
            "origin_source": label.source,
        }
        is_other_language = label.origin not in (label_values.LOAN, columns["donor_lang"][row])
        is_other_word = label.etymon and not _is_same_spelling(label.etymon, columns["donor"][row])
        # An etymon of unknown language must not be attributed to the model's guess.
        is_other_language |= bool(is_other_word) and not label.donor
        if is_other_language or is_other_word:
            cells |= dict.fromkeys(_ETYMON_COLUMNS, "") | {"donor_probability": np.nan}
        if is_other_language:
            cells |= {"donor_lang": label.donor, "route": label.donor}
        if label.origin != label_values.LOAN:
            cells |= {"donor_lang_probability": float(is_loan), "other_origins": ""}
        if label.etymon:
            cells |= {"donor": label.etymon, "donor_probability": 1.0}
        if label.donor and label.earlier_languages:
            cells["route"] = " ".join([*label.earlier_languages, label.donor])
        if label.base or is_loan:
            cells["base"] = label.base
        for name, cell in cells.items():
            columns[name][row] = cell
    return pd.DataFrame(columns, answers.index)


def describe_etyma(ranked: pd.DataFrame, recipient: Vocabulary, donor: Vocabulary) -> pd.DataFrame:
    """Return `_ETYMON_COLUMNS` of each word's best candidate, indexed by word."""
    best = ranked.drop_duplicates("word")
    best = best[best["etymon_probability"] >= _MIN_ETYMON_PROBABILITY].set_index("word")
    etyma = best["etymon"].tolist()
    chosen = donor.take(np.array(etyma, int))
    spellings = chosen.spellings
    ipa = [group[k] for group, k in zip(chosen.pronunciations, best["variant"], strict=True)]
    if donor.language.unwritten_vowels:
        spellings = romanisation.select_vocalised_spellings(
            spellings, ipa, chosen.entries, [False] * len(etyma), Pronouncer(donor.language)
        )
    return best[["etymon", "etymon_probability"]].assign(
        donor=spellings,
        donor_ipa=ipa,
        donor_gloss=[
            _select_glosses(chosen.get_glosses(row), recipient.get_glosses(word))
            for row, word in enumerate(best.index)
        ],
        donor_romanisation=list(map(_select_romanisation, chosen.entries, ipa)),
        other_donors=list_other_etyma(ranked, donor.spellings).reindex(best.index, fill_value=""),
    )


def _select_glosses(senses: list[str], recipient_senses: list[str]) -> str:
    """Prefer the etymon's senses that share a word with the loan's."""
    words = set(" ".join(recipient_senses).replace(",", " ").split()) - {"to", "a", "the", "of"}
    ordered = sorted(senses, key=lambda sense: words.isdisjoint(sense.replace(",", " ").split()))
    return "; ".join(ordered[:_MAX_GLOSS_COUNT])


def _select_romanisation(entries: list[Entry], ipa: str) -> str:
    """Entries may list romanisations of other forms too, so take the closest to `ipa`."""
    texts = [text for entry in entries for text in entry.romanisations]
    return min(
        texts,
        key=lambda text: Levenshtein.distance(romanisation.approximate_ipa(text), ipa),
        default="",
    )


def _copy_etymon_routes(answers: pd.DataFrame, chosen: pd.DataFrame, donor: Vocabulary) -> None:
    """Replace predicted routes where the donor's dictionary states the etymon's own origin."""
    code, routes = donor.language.code, {}
    for word, etymon in chosen["etymon"].items():
        label = label_values.merge_labels(
            [read_etymology(entry, code) for entry in donor.entries[etymon]] or [OriginLabel()]
        )
        if label.origin:
            routes[word] = " ".join(filter(None, [*label.earlier_languages, label.donor, code]))
    answers.update(pd.DataFrame({"route": routes}))


def _list_competitors(
    probabilities: Floats,
    verdicts: Ints,
    codes: Sequence[str],
    etyma: Mapping[int, pd.DataFrame],
    bases: Sequence[str],
) -> list[str]:
    """Return the column `other_origins`: each word's runners-up to its origin in `verdicts`."""
    details = {
        (word, FIRST_DONOR + index): cells
        for index, table in etyma.items()
        for word, *cells in table[["donor", "donor_ipa", "donor_gloss"]].itertuples()
    }
    names = [label_values.NATIVE, "derived", "unlisted", *codes]
    competitors: list[list[CompetingOrigin]] = [[] for _ in verdicts]
    words, origins = np.nonzero(probabilities >= _MIN_COMPETITOR_PROBABILITY)
    for word, origin in zip(words.tolist(), origins.tolist(), strict=True):
        if origin != verdicts[word]:
            cells = [bases[word]] if origin == DERIVED else details.get((word, origin), [])
            competitors[word].append(
                CompetingOrigin(names[origin], probabilities[word, origin], *cells)
            )
    return [
        format_competing_origins(
            sorted(group, key=lambda c: -c.probability)[:_MAX_COMPETITOR_COUNT]
        )
        for group in competitors
    ]


def _is_same_spelling(first: str, second: object) -> bool:
    return isinstance(second, str) and _strip_marks(first) == _strip_marks(second)


def _strip_marks(word: str) -> str:
    return "".join(
        c for c in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(c)
    )
