"""Blair and Ingram's network in scikit-learn, as a peer of `train mlp --preset paper`."""

import warnings

import numpy as np
from sklearn.neural_network import MLPClassifier

from curate.phonology.languages import parse_pair
from curate.training.mlp.settings import PRESETS
from curate.training.mlp.targets import learn_targets
from curate.transducer.encoding.inputs import fit_encoder
from curate.transducer.network.outputs import index_group_units, split_chunks, split_into_groups

FOLD_COUNT, GROUPS = 11, ("head", "consonant", "vowel")


def cross_validate_sklearn(rows) -> list[float]:
    """Return error rates with the same inputs, 65-20-53 units, batch, rate, momentum and epochs.

    scikit-learn has no grouped softmax, so its 53 outputs are logistic, with cross-entropy.
    """
    settings, pair = PRESETS["paper"], parse_pair("en-ja")
    words, ipa = rows["donor"].tolist(), rows["donor_ipa"].tolist()
    encoder = fit_encoder(words, ipa, pair.donor.inventory.split(), settings, edges=False)
    symbols, slots, _ = encoder(words, ipa).get_inputs("sounds")
    inputs = encoder.initialize_embeddings(np.random.default_rng(0))[slots].reshape(len(slots), -1)
    alphabet, targets = learn_targets(rows, pair.recipient, settings, edges=False)
    units = index_group_units(alphabet.segments)
    groups = [split_into_groups(chunk, alphabet.segments) for chunk in split_chunks(*targets)]
    answers = np.array(
        [[units[part] for part in enumerate(chunk_groups)] for chunk_groups in groups]
    )
    targets = np.eye(len(units), dtype=int)[answers].sum(axis=1)
    assert (inputs.shape[1], targets.shape[1]) == (65, 53)

    folds = np.repeat(rows["fold"].to_numpy(int), symbols.lengths)
    in_group = np.array([group for group, _ in units]) == np.arange(len(GROUPS))[:, None]
    error_counts = np.zeros(len(GROUPS))
    warnings.simplefilter("ignore")
    for fold in range(FOLD_COUNT):
        network = MLPClassifier(
            settings.hidden,
            activation=settings.activation,
            solver="sgd",
            alpha=0,
            batch_size=settings.batch,
            learning_rate_init=settings.rate,
            momentum=settings.momentum,
            nesterovs_momentum=False,
            max_iter=settings.epochs,
            n_iter_no_change=settings.epochs,
            random_state=0,
        ).fit(inputs[folds != fold].astype(np.float32), targets[folds != fold])
        activations = network.predict_proba(inputs[folds == fold])
        error_counts += (
            (activations[:, None] * in_group).argmax(axis=2) != answers[folds == fold]
        ).sum(axis=0)
    return (100 * error_counts / len(answers)).tolist()
