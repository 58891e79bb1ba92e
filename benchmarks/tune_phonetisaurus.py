"""Tune Phonetisaurus on the dev words of each task, and write phonetisaurus.json."""

import json

from common import use_temporary_directory
from g2p_peer import CONFIG_PATH, TOKENISER_NAMES, PeerConfig, PhonetisaurusModel, build_tokeniser
from transliteration_data import NAME_PAIRS, Gold, compute_accuracy, load_gold

ALIGNMENTS = (
    "--seq1_max=2 --seq2_max=2 --seq1_del=false --seq2_del=true",
    "--seq1_max=2 --seq2_max=2 --seq1_del=true --seq2_del=true",
    "--seq1_max=1 --seq2_max=2 --seq1_del=false --seq2_del=true",
    "--seq1_max=1 --seq2_max=3 --seq1_del=false --seq2_del=true",
)
ORDERS = (5, 8)
TUNING_WORD_COUNT, DEV_WORD_COUNT = 2_500, 1_000


def sample_gold(gold: Gold, size: int) -> Gold:
    return dict(list(gold.items())[:: max(1, len(gold) // size)])


def tune_config(train: Gold, dev: Gold) -> PeerConfig:
    """Tune the tokeniser, then the alignment, on a sample of `train`, then the order on all."""
    tokenisers = {name: build_tokeniser(name, list(train)) for name in TOKENISER_NAMES}

    def score_order(peer: PhonetisaurusModel, order: int) -> float:
        peer.estimate(order)
        return compute_accuracy(peer.predict(list(dev))[0], dev)

    def score_on_sample(tokeniser: str, alignment: str) -> float:
        peer = PhonetisaurusModel(tokenisers[tokeniser])
        peer.align(sample_gold(train, TUNING_WORD_COUNT), alignment)
        return score_order(peer, ORDERS[0])

    tokeniser = max(tokenisers, key=lambda name: score_on_sample(name, ALIGNMENTS[-1]))
    alignment = max(ALIGNMENTS, key=lambda options: score_on_sample(tokeniser, options))
    peer = PhonetisaurusModel(tokenisers[tokeniser])
    peer.align(train, alignment)
    return PeerConfig(tokeniser, alignment, max(ORDERS, key=lambda order: score_order(peer, order)))


if __name__ == "__main__":
    configs = {}
    with use_temporary_directory():
        for task in ("en-ja", *NAME_PAIRS):
            dev = sample_gold(load_gold(task, "dev"), DEV_WORD_COUNT)
            configs[task] = tune_config(load_gold(task, "train"), dev)._asdict()
            print(task, configs[task], flush=True)
    CONFIG_PATH.write_text(json.dumps(configs, indent=1) + "\n", "utf-8")
