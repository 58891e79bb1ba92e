"""Select the segments, affixes and endings of the cell space for a language pair."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from curate.core.arrays import Numbering
from curate.phonology.languages import Language, LanguagePair
from curate.phonology.languages.affixes import list_affixes
from curate.phonology.segments import BOUNDARY
from curate.pronunciation.affixes import transcribe_affixes
from curate.training.ot.grammar.endings import Endings
from curate.training.ot.grammar.space import (
    DONOR_PREFIX,
    DONOR_SUFFIX,
    LOAN_PREFIX,
    LOAN_SUFFIX,
    Affix,
    CellSpace,
)
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.lexicon_index.spelling import strip_accents

# Cost tables are cubic in the segment count, so rarer segments map to the nearest retained one.
MAX_SEGMENT_COUNT = 80
_MAX_LOAN_ENDINGS, _MAX_DONOR_ENDINGS = 64, 600
# Affix pronunciations are inferred from examples among the lexicon's most frequent words.
_MAX_AFFIX_EXAMPLES, _AFFIX_VOCABULARY_SIZE = 100, 30_000
# Minimum fraction of the examples that must have a pronunciation for it to be retained.
_MIN_AFFIX_VARIANT_FRACTION = 0.2


def build_pair_space(
    pair: LanguagePair,
    index: LexiconIndex,
    donors: Iterable[str],
    loans: Iterable[str],
    words: Sequence[str],
) -> CellSpace:
    """Build the space from training pronunciations (`donors`, `loans`) and loanword spellings."""
    lexicon_counts = np.bincount(index.sounds.values).tolist()
    inputs = Counter(dict(zip(index.segments, lexicon_counts, strict=True)))
    inputs.update(" ".join(donors).split())
    outputs = Counter(" ".join([*loans, pair.recipient.inventory]).split())
    affixes = [*_iter_donor_affixes(index), *_iter_loan_affixes(pair.recipient)]
    return CellSpace(
        _select_frequent_segments(inputs),
        _select_frequent_segments(outputs),
        affixes,
        _collect_endings(index, words),
    )


def _select_frequent_segments(segments: Counter[str]) -> list[str]:
    return sorted(
        segment for segment, _ in segments.most_common(MAX_SEGMENT_COUNT) if segment != BOUNDARY
    )


def _collect_endings(index: LexiconIndex, words: Sequence[str]) -> Endings:
    """Collect the most frequent endings. Only `words` in the lexicon's script are compared."""
    comparable = [word for word in words if index.has_script_of(word)]
    if not comparable:
        return Endings()
    letters = Counter(word[-1:] for word in strip_accents(comparable))
    frequent_indices = np.argsort(-np.bincount(index.ending_indices), kind="stable")[
        :_MAX_DONOR_ENDINGS
    ]
    return Endings(
        loans=[letter for letter, _ in letters.most_common(_MAX_LOAN_ENDINGS) if letter],
        donors=[index.endings[position] for position in frequent_indices.tolist()],
    )


def _iter_loan_affixes(language: Language) -> Iterator[Affix]:
    for kind, pronunciations in zip(
        (LOAN_PREFIX, LOAN_SUFFIX), transcribe_affixes(language), strict=True
    ):
        yield from (Affix(kind, ipa) for ipa in pronunciations)


def _iter_donor_affixes(index: LexiconIndex) -> Iterator[Affix]:
    """Infer affix pronunciations from words that the lexicon has with and without the affix.

    An affix cannot be pronounced alone: Arabic ال is /al/ or /as/, and English -s is /s/ or /z/.
    """
    prefixes, suffixes = list_affixes(index.language)
    if not (prefixes or suffixes):
        return
    frequent_indices = np.argsort(index.rarity, kind="stable")[:_AFFIX_VOCABULARY_SIZE]
    keys = index.list_keys()
    words = {keys[position]: position for position in frequent_indices.tolist()}
    for kind, affixes in ((DONOR_PREFIX, prefixes), (DONOR_SUFFIX, suffixes)):
        pronunciations: dict[str, None] = {}
        for affix, examples in _find_affixed_words(affixes, kind == DONOR_PREFIX, words).items():
            variant_counts = Counter(
                _iter_affix_pronunciations(affix, kind == DONOR_PREFIX, examples, index)
            )
            min_count = _MIN_AFFIX_VARIANT_FRACTION * variant_counts.total()
            pronunciations |= dict.fromkeys(
                ipa for ipa, count in variant_counts.most_common() if count >= min_count
            )
        yield from (Affix(kind, ipa) for ipa in pronunciations)


def _find_affixed_words(
    affixes: Sequence[str], is_prefix: bool, words: dict[str, int]
) -> dict[str, list[tuple[int, int]]]:
    """Map each affix to pairs of word indices (affixed word, stem), most frequent stem first."""
    rank_by_key, indices = Numbering(words), list(words.values())
    examples: dict[str, list[tuple[int, int]]] = {affix: [] for affix in affixes}
    for size in set(map(len, affixes)):
        edge, rest = (
            (slice(size), slice(size, None)) if is_prefix else (slice(-size, None), slice(-size))
        )
        for key in words:
            if key[edge] in examples and key[rest] in words:
                examples[key[edge]].append((rank_by_key[key[rest]], words[key]))
    return {
        affix: [(word, indices[rank]) for rank, word in sorted(pairs)[:_MAX_AFFIX_EXAMPLES]]
        for affix, pairs in examples.items()
    }


def _iter_affix_pronunciations(
    affix: str, is_prefix: bool, examples: Iterable[tuple[int, int]], index: LexiconIndex
) -> Iterator[str]:
    for word, stem in examples:
        ipa, stem_ipa = (index.get_ipa(index.entry_offsets[k]) for k in (word, stem))
        affix_ipa = (
            ipa.removesuffix(f" {stem_ipa}") if is_prefix else ipa.removeprefix(f"{stem_ipa} ")
        )
        if affix_ipa != ipa and affix_ipa.count(" ") <= 2 * len(affix):
            yield affix_ipa
