"""The tasks of `warm_up_caches`: `python -m curate.cli.warm_up_tasks JSON_LIST_OF_TASKS`.

A kernel is compiled for the argument types of its first call, so each task runs a tiny job.
"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Any pair of languages gives the same argument types. These two load quickly.
_PAIR, _WORDS = "la-es", ("mano", "luna", "sal", "mina")


def compile_word_alignment_kernels() -> None:
    from curate.operations.mining import word_align

    word_align([" ".join(_WORDS)], [" ".join(_WORDS)], pair=_PAIR)


def compile_sound_change_kernels() -> None:
    from curate.operations.tables import align

    align(_build_pair_table())


def compile_origin_kernels() -> None:
    import numpy as np

    from curate.borrowing.lemma_list import LemmaList
    from curate.borrowing.origin.classifier import SparseClassifier, encode_characters, hash_ngrams
    from curate.core.top_k import find_top_k

    ones, rows = np.ones(len(_WORDS)), np.arange(len(_WORDS))
    LemmaList("en").find_lemmas(_WORDS)
    find_top_k(ones, rows, rows, 1)
    classifier = SparseClassifier.build([hash_ngrams(encode_characters(_WORDS), 1, 0)], len(rows))
    classifier.fit(rows, ones[:, None], ones)


def compile_mlp_kernels() -> None:
    from curate.operations.mlp import train_mlp
    from curate.operations.queries import predict

    # A query with few letters would skip one kernel.
    predict(train_mlp(_build_pair_table()).model, [" ".join(_WORDS * 10)])


def compile_ot_kernels() -> None:
    from curate.phonology.languages import parse_pair
    from curate.pronunciation.lexicon_reader import Lexicon
    from curate.training.ot.adapt.adapter import Adapter
    from curate.training.ot.grammar.space import CellSpace
    from curate.training.ot.lexicon_index.index import build_index
    from curate.training.ot.search.donor_search import DonorSearch
    from curate.training.ot.search.queries import DonorQuery

    word = _WORDS[0]
    ipa, space = " ".join(word), CellSpace(word, word, [])
    _, costs = space.allocate_zeros()
    # Training needs these last, so they come first here and neither process waits for the other.
    adapter, forms = Adapter(space, costs), space.inputs.pack([ipa])
    adapter.generate(forms, 1)
    adapter.derive(forms, forms)
    index = build_index(Lexicon([word], [ipa], [1.0]), parse_pair(_PAIR).donor)
    DonorSearch(index, space, costs).find_all([DonorQuery(word, ipa)], 1)


def index_ot_lexicons(pair: str, *lexicon_options: str) -> None:
    """Cache the indices that `train ot` needs, given its `--lexicon LANG=FILE` values."""
    from curate.phonology.languages import parse_pair
    from curate.training.ot.training_data import cache_training_indices

    items = (option.partition("=") for option in lexicon_options)
    cache_training_indices(parse_pair(pair), {code: Path(path) for code, _, path in items})


def _build_pair_table() -> "pd.DataFrame":
    import pandas as pd

    from curate.operations.gather import gather

    return gather(pd.DataFrame({"donor": _WORDS, "recipient": _WORDS}), _PAIR).kept


def run_tasks(tasks: list[list[str]]) -> None:
    import numba  # noqa: F401  Once numba is imported, even a tiny job compiles its kernels.

    for name, *arguments in tasks:
        globals()[name](*arguments)


if __name__ == "__main__":
    from curate.cli import configure_process

    configure_process()
    run_tasks(json.loads(sys.argv[1]))
