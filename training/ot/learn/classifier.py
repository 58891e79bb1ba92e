"""Train the classifier that separates loanwords from native words."""

import numpy as np

from curate.core.arrays import Floats, Ragged
from curate.core.progress import start_task
from curate.training.ot.adapt.adapter import Adapter
from curate.training.ot.learn.training_set import OTTrainingSet
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.loan_classifier import LoanClassifier, fit_phonotactic_models
from curate.training.ot.search.donor_search import DonorSearch
from curate.training.ot.search.queries import DonorQuery

# Larger samples increase training time with little benefit.
_MAX_LOAN_COUNT, _MAX_DONOR_COUNT, _LOANS_PER_DONOR = 300, 1_500, 4


def train_loan_classifier(
    data: OTTrainingSet, search: DonorSearch, adapter: Adapter, vocabulary: LexiconIndex | None
) -> LoanClassifier:
    """Train the classifier. `vocabulary` is an unlabelled word list of the recipient language."""
    outputs = adapter.space.outputs
    if vocabulary is None:
        return fit_phonotactic_models(outputs.pack([]), outputs.pack([]), len(outputs.segments))
    words = vocabulary.encode_entries(outputs, vocabulary.entry_offsets[:-1])
    classifier = fit_phonotactic_models(
        words, _generate_synthetic_loans(data.index, adapter), len(outputs.segments)
    )
    loans = [
        loan.query.without_gloss for loan in data.sample(data.search_examples, _MAX_LOAN_COUNT)
    ]
    loan_forms = outputs.pack(query.ipa for query in loans)
    # Sample negatives with the loans' length distribution, so that length is uninformative.
    shuffled = np.random.default_rng(data.seed).permutation(len(vocabulary))
    lengths = words.lengths[shuffled]
    negative_indices = [
        word_index
        for length, count in enumerate(np.bincount(loan_forms.lengths).tolist())
        for word_index in shuffled[lengths == length][:count].tolist()
    ]
    negatives = [
        DonorQuery(vocabulary.get_key(k), vocabulary.get_pronunciations(k)[0])
        for k in negative_indices
    ]
    if not (loans and negatives):
        return classifier
    with start_task("Training the loan classifier", len(loans) + len(negatives)) as advance:

        def compute_min_costs(queries: list[DonorQuery]) -> Floats:
            return np.array(
                [matches.min_cost_without_gloss for matches in search.find_all(queries, 1, advance)]
            )

        return classifier.fit_weights(
            loan_forms,
            compute_min_costs(loans),
            words.take(np.array(negative_indices)),
            compute_min_costs(negatives),
        )


def _generate_synthetic_loans(index: LexiconIndex, adapter: Adapter) -> Ragged:
    """Generate loanword candidates for the most frequent donor words."""
    frequent_indices = np.argsort(index.rarity, kind="stable")[:_MAX_DONOR_COUNT]
    donors = index.encode_entries(adapter.space.inputs, index.entry_offsets[frequent_indices])
    _, forms = adapter.generate(donors, _LOANS_PER_DONOR)
    return forms
