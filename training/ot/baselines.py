"""The paper's baselines for donor retrieval, using the same lexicon as the model.

Each is scored as in the paper, and again ("informed") with the model's frequencies and glosses.
The weights of those features are tuned on the test words, which favours the baseline.
"""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Numbering, compute_offsets, concatenate_rows, pack
from curate.phonology.languages import Language
from curate.phonology.sound_change.letter_alignment import fit_letter_model
from curate.pronunciation.lexicon.rarity import RARITY_LEVEL_COUNT, STEPS_PER_DOUBLING
from curate.training import scoring
from curate.training.ot.evaluate import build_queries, run_retrieval_trials
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.space import BANNED_COST, CONTEXT_FREE, CostTables
from curate.training.ot.learn.attested import AttestedLoan, find_gold_donors
from curate.training.ot.learn.maxent import TableauBatch
from curate.training.ot.learn.simplex import compute_total_credit
from curate.training.ot.learn.training_set import OTTrainingSet
from curate.training.ot.lexicon_index.gloss_index import GlossIndex
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.lexicon_index.spelling import compute_edit_distances
from curate.training.ot.model import OTModel
from curate.training.ot.presets.paper import UniformLearner
from curate.training.ot.search.donor_search import DonorSearch
from curate.training.ot.search.queries import DonorQuery, compute_semantic_violations

_VOWEL_EDIT_COST = 0.5
_QUERY_BATCH_SIZE = 64
_MAX_CRF_PAIRS = 3_000
# Weights, in edits: per doubling of a word's frequency rank, and for no overlap with the gloss.
_RARITY_WEIGHT_GRID = (0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45)
_SEMANTIC_WEIGHT_GRID = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 9.0)
# The grid is searched over the best words by distance, and by distance plus rarity.
_SHORTLIST_SIZE, _SHORTLIST_RARITY_WEIGHT = 50, 0.2
_LOG2_RANKS = np.arange(RARITY_LEVEL_COUNT) / STEPS_PER_DOUBLING


class _BaselineShortlist(NamedTuple):
    words: Ints
    distances: Floats


def evaluate_baselines(
    model: OTModel, index: LexiconIndex, loans: Sequence[AttestedLoan], meanings: GlossIndex | None
) -> dict[str, dict[str, float]]:
    """Return top-1 accuracies under `baselines` and `informed_baselines`, in the paper's order."""
    classes = PairClasses(model.grammar.space, model.pair)
    queries, keys = build_queries(loans, meanings), index.list_keys()
    words = [loan.word for loan in loans]
    romanised = (
        _romanise_words(words, model.pair.recipient),
        _romanise_words(keys, model.pair.donor),
    )
    shortlists = {
        "levenshtein_spelling": list(_iter_spelling_shortlists(*romanised, index, queries)),
        "crf": list(
            _iter_spelling_shortlists(_transliterate_words(model, words), keys, index, queries)
        ),
        "levenshtein_phones": list(_iter_phonetic_shortlists(classes, 1.0, index, queries)),
        "levenshtein_h": list(_iter_phonetic_shortlists(classes, _VOWEL_EDIT_COST, index, queries)),
    }
    base_scores, informed_scores = {}, {}
    for name, baseline_shortlists in shortlists.items():
        tableaux = _build_tableaux(baseline_shortlists, index, loans, queries)
        grid = product([1.0], _RARITY_WEIGHT_GRID, _SEMANTIC_WEIGHT_GRID)
        base_scores[name] = _compute_accuracy(tableaux, (1.0, 0.0, 0.0), len(loans))
        informed_scores[name] = max(
            _compute_accuracy(tableaux, weights, len(loans)) for weights in grid
        )
    uniform_trials = run_retrieval_trials(_build_uniform_search(model, index), loans)
    base_scores["ot_uniform"] = scoring.compute_mean_percent(
        [trial.top1_credit for trial in uniform_trials]
    )
    return {"baselines": base_scores, "informed_baselines": informed_scores}


def _build_tableaux(
    shortlists: Sequence[_BaselineShortlist],
    index: LexiconIndex,
    loans: Sequence[AttestedLoan],
    queries: Sequence[DonorQuery],
) -> TableauBatch:
    """Build tableaux with three columns: distance, rarity and semantic violations."""
    rows, is_correct = [np.zeros((0, 3))], [np.zeros(0)]
    for (words, distances), loan, query in zip(shortlists, loans, queries, strict=True):
        semantic = compute_semantic_violations([query], concatenate_rows([words])).mean(axis=1)
        rows.append(np.column_stack([distances, _LOG2_RANKS[index.rarity[words]], semantic]))
        is_correct.append(np.isin(words, find_gold_donors(index, loan)).astype(float))
    starts = compute_offsets([len(words) for words, _ in shortlists if len(words)])
    return TableauBatch(np.vstack(rows), starts, np.concatenate(is_correct), np.zeros(0))


def _compute_accuracy(tableaux: TableauBatch, weights: Sequence[float], word_count: int) -> float:
    return round(
        100 * compute_total_credit(tableaux.violations @ weights, tableaux) / word_count, 2
    )


def _iter_spelling_shortlists(
    spellings: Sequence[str],
    keys: Sequence[str],
    index: LexiconIndex,
    queries: Sequence[DonorQuery],
) -> Iterator[_BaselineShortlist]:
    rarity = _SHORTLIST_RARITY_WEIGHT * _LOG2_RANKS[index.rarity]
    cutoff_index = min(_SHORTLIST_SIZE, len(keys) - 1)
    for start in range(0, len(spellings), _QUERY_BATCH_SIZE):
        rows = compute_edit_distances(spellings[start : start + _QUERY_BATCH_SIZE], keys)
        for row, query in zip(rows, queries[start:], strict=False):
            costs = row + rarity
            in_shortlist = (row == row.min()) | (
                costs <= np.partition(costs, cutoff_index)[cutoff_index]
            )
            in_shortlist[query.gloss_matches.words] = True
            yield _BaselineShortlist(np.flatnonzero(in_shortlist), row[in_shortlist].astype(float))


def _iter_phonetic_shortlists(
    classes: PairClasses, vowel_edit_cost: float, index: LexiconIndex, queries: Sequence[DonorQuery]
) -> Iterator[_BaselineShortlist]:
    costs = _build_levenshtein_costs(classes, vowel_edit_cost)
    with_rarity = costs._replace(rarity=(_SHORTLIST_RARITY_WEIGHT * _LOG2_RANKS).astype(np.float32))
    search = DonorSearch(index, classes.space, costs)
    unglossed = [query.without_gloss for query in queries]
    distance_results = search.find_all(unglossed, 1)
    rarity_results = DonorSearch(index, classes.space, with_rarity).find_all(
        unglossed, _SHORTLIST_SIZE
    )
    for query, distance_result, rarity_result in zip(
        queries, distance_results, rarity_results, strict=True
    ):
        if not len(distance_result.entries):
            yield _BaselineShortlist(distance_result.entries, distance_result.costs)
            continue
        retrieved_words = index.word_indices[
            np.append(distance_result.entries, rarity_result.entries)
        ]
        words = np.union1d(retrieved_words, query.gloss_matches.words)
        yield _BaselineShortlist(words, search.score_words(query.without_gloss, words).costs)


def _build_levenshtein_costs(classes: PairClasses, vowel_edit_cost: float) -> CostTables:
    _, costs = classes.space.allocate_zeros()
    inputs, outputs = classes.input, classes.output
    without_consonants = np.outer(~inputs.consonant, ~outputs.consonant)
    is_different = np.array(inputs.names)[:, None] != np.array(outputs.names)
    costs.edits[CONTEXT_FREE, :, :, 0] = np.where(
        is_different, np.where(without_consonants, vowel_edit_cost, 1), 0
    )
    costs.affixes[:] = BANNED_COST
    return costs


def _build_uniform_search(model: OTModel, index: LexiconIndex) -> DonorSearch:
    """Build a search with the paper's GEN and CON for `model.learned_pairs`, all weights 1."""
    grammar = model.grammar
    if model.settings.preset == "paper":
        return DonorSearch(index, grammar.space, grammar.compute_costs(np.ones(len(grammar.names))))
    attested = []
    for donor, word, ipa in model.learned_pairs:
        word_id = index.find_word(donor)
        variants = () if word_id is None else tuple(index.get_pronunciations(word_id))
        attested.append(AttestedLoan(word, ipa, "", {donor: variants}))
    return UniformLearner(OTTrainingSet(model.pair, attested, index, None, model.seed)).donor_search


def _romanise_words(words: Sequence[str], language: Language) -> list[str]:
    """Replace each non-Latin letter by its sound, where the language's tables define one."""
    sounds = language.table | {letters: ipa for ipa, letters in language.spelling.items()}
    table = {
        ord(letter): ipa.replace(" ", "") if " " in ipa else ipa[:1]
        for letter, ipa in sounds.items()
        if len(letter) == 1 and letter > "\u02ff"
    }
    return "\n".join(words).translate(table).split("\n")


def _transliterate_words(model: OTModel, words: Sequence[str]) -> list[str]:
    """Transliterate `words` with a CRF that labels each letter with its donor letters."""
    import pycrfsuite

    pairs = [(pair.loanword, model.pair.donor.to_key(pair.donor)) for pair in model.learned_pairs]
    pairs = pairs[:: 1 + len(pairs) // _MAX_CRF_PAIRS]
    labelled = list(_iter_labelled_words(pairs)) if pairs else []
    if not labelled:
        return list(words)
    trainer = pycrfsuite.Trainer(params={"c2": 0.1, "max_iterations": 40}, verbose=False)
    for word, labels in labelled:
        trainer.append(_extract_features(word), labels)
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as directory:
        path = str(Path(directory) / "crf")
        trainer.train(path)
        with tagger.open(path):
            return [
                "".join(label[1:] for label in tagger.tag(_extract_features(word)))
                for word in words
            ]


def _iter_labelled_words(pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
    loan_letter_ids: Numbering[str] = Numbering()
    donor_letter_ids: Numbering[str] = Numbering()
    loans = pack([loan for loan, _ in pairs], loan_letter_ids)
    donors = pack([donor for _, donor in pairs], donor_letter_ids)
    letter_model = fit_letter_model(
        loans, list(loan_letter_ids), donors, list(donor_letter_ids), iterations=10
    )
    spans = letter_model.align(loans, donors, len(donor_letter_ids))
    for (word, donor), word_spans in zip(pairs, np.split(spans, loans.starts[1:-1]), strict=True):
        if (word_spans >= 0).all():
            yield word, [f"={donor[start:end]}" for start, end in word_spans.tolist()]


def _extract_features(word: str) -> list[list[str]]:
    """Return, per letter, the n-grams (n <= 3) in a window of two letters on each side."""
    padded = f"##{word}##"
    spans = [(a, b) for a in range(5) for b in range(a + 1, min(a + 3, 5) + 1)]
    return [[f"{a}{padded[k + a : k + b]}" for a, b in spans] for k in range(len(word))]
