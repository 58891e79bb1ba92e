"""A small synthetic English-Swahili-Arabic corpus with known loans."""

import random

from helpers import write_file

# English, Swahili, Arabic
LOANS = [
    ("book", "kitabu", "كِتَاب"), ("minister", "waziri", "وَزِير"), ("journey", "safari", "سَفَر"),
    ("news", "habari", "خَبَر"), ("pen", "kalamu", "قَلَم"), ("fish", "samaki", "سَمَك"),
    ("reason", "sababu", "سَبَب"), ("gold", "dhahabu", "ذَهَب"), ("sea", "bahari", "بَحْر"),
    ("tribe", "kabila", "قَبِيلَة"), ("peace", "salama", "سَلَام"), ("think", "fikiri", "فِكْر"),
    ("think", "walifikiri", "فِكْر"), ("think", "kufikiri", "فِكْر"),
    ("Friday", "Ijumaa", "جُمُعَة"), ("president", "Rais", "رَئِيس"),
]  # fmt: skip
NAME = ("Tanzania", "Tanzania", "تَنْزَانِيَا")
INTERNATIONAL = ("democracy", "demokrasia", "دِيمُقْرَاطِيَّة")
NATIVE = [
    ("child", "mtoto", "طِفْل"), ("water", "maji", "مَاء"), ("tree", "mti", "شَجَرَة"),
    ("cow", "ng'ombe", "بَقَرَة"), ("house", "nyumba", "بَيْت"), ("fire", "moto", "نَار"),
    ("bird", "ndege", "طَائِر"), ("stone", "jiwe", "حَجَر"), ("rain", "mvua", "مَطَر"),
    ("road", "njia", "طَرِيق"), ("dog", "mbwa", "كَلْب"), ("head", "kichwa", "رَأْس"),
]  # fmt: skip
WORDS = [*LOANS, NAME, INTERNATIONAL, *NATIVE]


def generate_sentences(count=300, seed=0):
    """Return `count` parallel sentences by language code. Arabic word order is reversed."""
    rng = random.Random(seed)
    meanings = list(dict.fromkeys(word[0] for word in WORDS))
    rows = [
        [
            rng.choice([entry for entry in WORDS if entry[0] == meaning])
            for meaning in rng.sample(meanings, rng.randint(3, 6))
        ]
        for _ in range(count)
    ]
    return {
        "en": [" ".join(word[0] for word in row) for row in rows],
        "sw": [" ".join(word[1] for word in row) for row in rows],
        "ar": [" ".join(word[2] for word in reversed(row)) for row in rows],
    }


def write_corpus(stem, codes, count=300, seed=0):
    text = generate_sentences(count, seed)
    return [write_file(f"{stem}.{code}", "\n".join(text[code]) + "\n") for code in codes]
