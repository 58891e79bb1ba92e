"""Split words into a stem and the affixes and clitics listed in the language file."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from curate.phonology.languages.language import Language

MIN_STEM_LENGTH = 3
# Clitics can stack, as in Swahili wa-li-o-m-. An affix slot is filled at most once.
_MAX_PROCLITIC_COUNT = 4

# A word or an affix, as its letters or as its segments.
Form = str | tuple[str, ...]


class StemAnalysis(NamedTuple):
    """`word[start:end]` is the stem after removing `morphemes` affixes and clitics."""

    start: int
    end: int
    morphemes: int


class StemBoundary(NamedTuple):
    """A possible start or end of a stem, with the number of morphemes outside it."""

    position: int
    morphemes: int
    ends_stem: bool


class AffixMatcher:
    """Matches affixes in `Language.key` form, or in the form that `forms` converts them to."""

    def __init__(
        self, language: Language, forms: Callable[[list[str]], Iterable[Form]] = list
    ) -> None:
        def parse_affixes(affixes: str) -> list[Form]:
            return list(forms(language.to_key(affixes).split()))

        proclitics = [parse_affixes(language.proclitics)] * _MAX_PROCLITIC_COUNT
        self._prefix_slots = _AffixSlots([*proclitics, parse_affixes(language.prefixes)])
        endings = parse_affixes(language.enclitics), parse_affixes(language.suffixes)
        self._suffix_slots = _AffixSlots([[affix[::-1] for affix in slot] for slot in endings])

    def __bool__(self) -> bool:
        return bool(self._prefix_slots.slots_by_affix or self._suffix_slots.slots_by_affix)

    def match_prefixes(self, word: Form) -> dict[int, int]:
        """Map each prefix length of `word` that affixes can cover to the minimum affix count."""
        return self._prefix_slots.match(word)

    def match_suffixes(self, word: Form) -> dict[int, int]:
        """Map each suffix length of `word` that affixes can cover to the minimum affix count."""
        return self._suffix_slots.match(word[::-1])

    def iter_analyses(self, word: Form) -> Iterator[StemAnalysis]:
        """Yield every analysis of `word`, starting with the unsegmented word."""
        endings = self.match_suffixes(word)
        for start, prefix_count in self.match_prefixes(word).items():
            for suffix_length, suffix_count in endings.items():
                if len(word) - suffix_length - start >= MIN_STEM_LENGTH or not (
                    start or suffix_length
                ):
                    yield StemAnalysis(
                        start, len(word) - suffix_length, prefix_count + suffix_count
                    )

    def iter_stem_boundaries(self, word: Form) -> Iterator[StemBoundary]:
        max_affix_length = len(word) - MIN_STEM_LENGTH
        for length, morphemes in self.match_prefixes(word).items():
            if 0 < length <= max_affix_length:
                yield StemBoundary(length, morphemes, False)
        for length, morphemes in self.match_suffixes(word).items():
            if 0 < length <= max_affix_length:
                yield StemBoundary(len(word) - length, morphemes, True)


class _AffixSlots:
    """Affix slots at one end of a word, outermost first. Each holds at most one affix."""

    def __init__(self, slots: list[list[Form]]) -> None:
        self.slots_by_affix: dict[Form, list[int]] = {}
        for slot_index, slot in enumerate(slots):
            for affix in slot:
                self.slots_by_affix.setdefault(affix, []).append(slot_index)
        self._affix_prefixes = {
            affix[: end + 1] for affix in self.slots_by_affix for end in range(len(affix))
        }

    def match(self, word: Form) -> dict[int, int]:
        """Map each matched length to its minimum morpheme count, by breadth-first search."""
        count_by_length, queue = {0: 0}, [(0, 0, 0)]
        for start, free_slot, morphemes in queue:
            end = start + 1
            while end <= len(word) and (substring := word[start:end]) in self._affix_prefixes:
                for slot in self.slots_by_affix.get(substring, ()):
                    if slot >= free_slot:
                        count_by_length.setdefault(end, morphemes + 1)
                        queue.append((end, slot + 1, morphemes + 1))
                        break
                end += 1
        return count_by_length


def list_affixes(language: Language) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return (proclitics and prefixes, suffixes and enclitics) without duplicates."""
    prefixes = language.to_key(f"{language.proclitics} {language.prefixes}").split()
    suffixes = language.to_key(f"{language.suffixes} {language.enclitics}").split()
    return tuple(dict.fromkeys(prefixes)), tuple(dict.fromkeys(suffixes))
