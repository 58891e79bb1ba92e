"""Whether the donor in a line that names a form is a text token of the entry's donor."""

from curate.datasets.review.identity import WordIdentity

# A shorter remainder is too often another word, as حر is in بحر.
_MIN_STEM_LENGTH = 3


def is_inflected_donor(
    token: str, donor: str, identity: WordIdentity, *, clitics_only: bool
) -> bool:
    """Return whether `token` is `donor` with the clitics, and affixes, of its language.

    In a script that omits vowels, inflection may also add or remove one inner letter. This is
    allowed only for a token with a proclitic, which shows that it is no headword (الكتب, كتاب).
    """
    language = identity.language
    if language.unwritten_vowels and identity.parse_spelling(token).marks:
        return False  # a vowelled word is a dictionary headword, not a token
    letters, donor_letters = identity.fold_letters(token), identity.fold_letters(donor)
    stems = _strip_affixes({letters}, language.proclitics, language.enclitics, identity)
    if not clitics_only:
        if language.unwritten_vowels and any(
            _differs_by_inner_letter(stem, donor_letters)
            for stem in _strip_affixes({letters}, language.proclitics, "", identity) - {letters}
        ):
            return True
        stems = _strip_affixes(stems, language.prefixes, language.suffixes, identity)
    return donor_letters in stems - {letters}


def _strip_affixes(
    words: set[str], prefixes: str, suffixes: str, identity: WordIdentity
) -> set[str]:
    """Return `words` with at most one prefix and one suffix removed, in every possible way."""
    starts, ends = (
        ["", *map(identity.fold_letters, affixes.split())] for affixes in (prefixes, suffixes)
    )
    stems = (
        word.removeprefix(start).removesuffix(end)
        for word in words
        for start in starts
        for end in ends
    )
    return {stem for stem in stems if len(stem) >= _MIN_STEM_LENGTH}


def _differs_by_inner_letter(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return any(
        longer[:index] + longer[index + 1 :] == shorter for index in range(1, len(longer) - 1)
    )
