"""Context-dependent symbol rewriting with a decision list."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property

import msgspec
import numpy as np

from curate.core.arrays import Ragged

_WORD_BOUNDARY = "#"
# Minimum net error reduction that a rule needs, per context level of `_build_contexts`.
_MIN_GAINS = (1, 1, 2, 2)


class ContextRules(msgspec.Struct, frozen=True, dict=True):
    """`defaults` maps a symbol to its output; `exceptions` maps a context to an override.

    Contexts use phonological notation (`k / _ e`), with V and C for any vowel or consonant.
    """

    defaults: dict[str, str] = msgspec.field(name="usual")
    exceptions: dict[str, str]
    vowels: list[str]

    def __call__(self, symbols: Sequence[str]) -> list[str | None]:
        """Return the output for each of `symbols`, or None for a symbol unseen in training."""
        return list(
            map(
                self._cached_lookup,
                [_WORD_BOUNDARY, *symbols],
                symbols,
                [*symbols[1:], _WORD_BOUNDARY],
            )
        )

    @cached_property
    def _cached_lookup(self) -> Callable[[str, str, str], str | None]:
        @cache
        def get_output(left: str, symbol: str, right: str) -> str | None:
            for context in reversed(_build_contexts(left, symbol, right, self.vowels)):
                if context in self.exceptions:
                    return self.exceptions[context]
            return self.defaults.get(symbol)

        return get_output


def learn_context_rules(
    words: Ragged, symbol_names: Sequence[str], outputs: Sequence[str], vowels: list[str]
) -> ContextRules:
    """Learn rules from `outputs`, one per item of `words.values`. Specific contexts win."""
    symbols = np.array(symbol_names, object)[words.values]
    lefts, rights = np.roll(symbols, 1), np.roll(symbols, -1)
    lefts[words.starts[:-1]] = _WORD_BOUNDARY
    rights[words.starts[1:] - 1] = _WORD_BOUNDARY
    case_counts = Counter(zip(lefts, symbols, rights, outputs, strict=True))
    counts_by_symbol: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (_, symbol, _, output), count in case_counts.items():
        counts_by_symbol[symbol][output] += count
    defaults = {
        symbol: max(output_counts, key=output_counts.__getitem__)
        for symbol, output_counts in counts_by_symbol.items()
    }

    predictions = [defaults[symbol] for _, symbol, _, _ in case_counts]
    contexts = [
        _build_contexts(left, symbol, right, vowels) for left, symbol, right, _ in case_counts
    ]
    exceptions: dict[str, str] = {}
    for level_contexts, min_gain in zip(zip(*contexts, strict=True), _MIN_GAINS, strict=True):
        counts_by_context: defaultdict[str, Counter[str]] = defaultdict(Counter)
        correct_counts = Counter[str]()
        for context, prediction, ((*_, output), count) in zip(
            level_contexts, predictions, case_counts.items(), strict=True
        ):
            counts_by_context[context][output] += count
            if prediction == output:
                correct_counts[context] += count
        for context, output_counts in counts_by_context.items():
            top_output = max(output_counts, key=output_counts.__getitem__)
            if output_counts[top_output] - correct_counts[context] >= min_gain:
                exceptions[context] = top_output
        predictions = list(map(exceptions.get, level_contexts, predictions))
    return ContextRules(defaults, exceptions, vowels)


def _build_contexts(left: str, symbol: str, right: str, vowels: Collection[str]) -> list[str]:
    """Return the four contexts of `symbol`, from the most general to the most specific."""

    def get_class(neighbour: str) -> str:
        if neighbour == _WORD_BOUNDARY:
            return _WORD_BOUNDARY
        return "V" if neighbour in vowels else "C"

    return [
        f"{symbol} / [{get_class(left)}] _ [{get_class(right)}]",
        f"{symbol} / _ {right}",
        f"{symbol} / {left} _",
        f"{symbol} / {left} _ {right}",
    ]
