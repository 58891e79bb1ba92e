"""A synthetic Arabic lexicon, and Swahili loans derived from it by four known rules."""

import random
import re

from helpers import write_file, write_pair_list

IPA_BY_LETTER = dict(zip("بتدرسفقلمنحكص", [*"btdrsfqlmnħk", "sˤ"], strict=True))
SWAHILI_SUBSTITUTIONS = {"q": "k", "sˤ": "s", "ħ": "h", "aː": "a"}


def generate_lexicon(count):
    """Return `count` pronunciations by spelling. Every word has the shape C V C aː C."""
    rng, words = random.Random(0), {}
    while len(words) < count:
        a, b, c = rng.sample(sorted(IPA_BY_LETTER), 3)
        words[f"{a}{b}ا{c}"] = (
            f"{IPA_BY_LETTER[a]} {rng.choice('aiu')} {IPA_BY_LETTER[b]} aː {IPA_BY_LETTER[c]}"
        )
    return words


def adapt_to_swahili(ipa):
    """Front gutturals, shorten vowels, and append u after a final labial, otherwise i."""
    stem = "".join(SWAHILI_SUBSTITUTIONS.get(segment, segment) for segment in ipa.split())
    return stem + ("u" if re.search("[bfm]$", stem) else "i")


LEXICON = generate_lexicon(300) | {
    "كتاب": "k i t aː b",
    "قتاب": "q i t aː b",
    "الكتاب": "a l k i t aː b",
}
PAIRS = [(word, adapt_to_swahili(ipa)) for word, ipa in LEXICON.items() if "تاب" not in word]
TRAIN, TEST = PAIRS[:120], PAIRS[120:160]
NATIVE = [
    f"{a}{b}{c}"
    for a in ("nyo", "mwe", "cho", "nge", "pe", "we")
    for b in ("mbe", "nge", "o", "nje", "po")
    for c in ("wa", "za", "nga", "o")
]


def write_loan_files(directory):
    entries = "".join(
        f"{word}\t{ipa}\t{1000 - rank}\n" for rank, (word, ipa) in enumerate(LEXICON.items())
    )
    write_file(directory / "ar.tsv", "word\tipa\tfrequency\n" + entries)
    pronunciations = (
        word.replace("ny", "ɲ").replace("ch", "t͡ʃ").replace("j", "d͡ʒ") for word in NATIVE
    )
    write_file(directory / "sw.tsv", "".join(map("{}\t{}\n".format, NATIVE, pronunciations)))
    write_pair_list(directory / "train.list", TRAIN)
    write_pair_list(directory / "test.list", TEST)
    write_file(
        directory / "ar-en.tsv", "ar\ten\nقتاب\tsaddle\nالكتاب\tbook\n" + f"{TEST[0][0]}\ta|b\n"
    )
