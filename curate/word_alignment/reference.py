"""fast_align's and eflomal's models, through sil-thot, to compare the built-in aligner with."""

from importlib.util import find_spec
from itertools import pairwise

import numpy as np

from curate.core.arrays import Ints
from curate.errors import UsageError, format_option
from curate.formats.bitext.tokenization import EncodedText
from curate.word_alignment.links import Symmetrisation, build_directional_links, symmetrise

_FAST_ALIGN_ITERATIONS = 5
_BATCH_SIZE = 5_000


def align_texts(
    texts: tuple[EncodedText, EncodedText], aligner_name: str, method: Symmetrisation, seed: int
) -> Ints:
    if find_spec("thot") is None:
        raise UsageError(
            f"the aligner {aligner_name} needs sil-thot, which has no build for this system, or is "
            f"not installed. Pass {format_option('aligner')} builtin"
        )
    left_text, right_text = texts
    left, right = map(_to_id_strings, texts)
    forward = build_directional_links(
        _align_one_direction(left, right, aligner_name, seed), right_text.sentences, is_left=False
    )
    reverse = build_directional_links(
        _align_one_direction(right, left, aligner_name, seed), left_text.sentences, is_left=True
    )
    return symmetrise(forward, reverse, method)


def _to_id_strings(text: EncodedText) -> list[list[str]]:
    # Use IDs instead of words, since Thot reserves NULL and other strings.
    words, starts = text.word_sentences
    id_strings = np.array(list(map(str, range(len(text.words)))), object)[words].tolist()
    return [id_strings[start:end] for start, end in pairwise(starts.tolist())]


def _align_one_direction(
    sources: list[list[str]], targets: list[list[str]], aligner_name: str, seed: int
) -> Ints:
    """Return the source position of each target token, or -1 if it is unaligned."""
    from thot import alignment

    pairs = [(source, target) for source, target in zip(sources, targets, strict=True) if source]
    if not pairs:
        return np.zeros(0, np.int64)
    model: alignment.AlignmentModel
    if aligner_name == "eflomal":
        model = sampler = alignment.EflomalAlignmentModel()
        sampler.seed, sampler.deterministic = seed, True
    else:
        model = alignment.FastAlignModel()
        model.variational_bayes = True
    for source, target in pairs:
        model.add_sentence_pair(source, target)
    model.start_training()
    for _ in range(getattr(model, "scheduled_iterations", _FAST_ALIGN_ITERATIONS)):
        model.train()
    model.end_training()
    best_positions = []
    for start in range(0, len(pairs), _BATCH_SIZE):
        batch = pairs[start : start + _BATCH_SIZE]
        alignments = model.get_best_alignments(
            [source for source, _ in batch], [target for _, target in batch]
        )
        for _, matrix in alignments:
            link_matrix = matrix.to_numpy()
            best_positions.append(np.where(link_matrix.any(axis=0), link_matrix.argmax(axis=0), -1))
    return np.concatenate(best_positions)
