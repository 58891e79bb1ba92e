"""The spelling and language differences that the scorers ignore."""

import unicodedata

_ARABIC_VOWEL_MARKS = [*map(chr, range(0x064B, 0x0653)), "\N{ARABIC LETTER SUPERSCRIPT ALEF}"]
_IGNORED_CHARACTERS = [
    *_ARABIC_VOWEL_MARKS,
    "\N{ARABIC TATWEEL}",
    "\N{COMBINING GRAVE ACCENT}",
    "\N{COMBINING ACUTE ACCENT}",
    "\N{DEVANAGARI SIGN NUKTA}",
    "\N{ZERO WIDTH NON-JOINER}",
    "\N{ZERO WIDTH JOINER}",
]
_VARIANTS_BY_LETTER = {"ا": "آأإٱ", "ك": "ک", "ي": "ىی", "ș": "ş", "ț": "ţ"}
_SPELLING_TABLE = str.maketrans(
    dict.fromkeys(_IGNORED_CHARACTERS)
    | {variant: letter for letter, variants in _VARIANTS_BY_LETTER.items() for variant in variants}
)
_LENGTH_MARK_TABLE = str.maketrans("", "", "\N{COMBINING MACRON}\N{COMBINING BREVE}")
# Earlier stages and close relatives, by the code that the gold files use for all of them.
_VARIETIES_BY_LANGUAGE = {
    "ar": ["arb"],
    "de": ["gmh", "gml", "goh", "nds"],
    "el": ["gkm", "grc"],
    "en": ["ang", "enm"],
    "es": ["osp"],
    "fa": ["pal", "peo"],
    "fr": ["frm", "fro", "xno"],
    "it": ["scn", "vec"],
    "jv": ["kaw"],
    "km": ["okz", "xhm"],
    "ms": ["id"],
    "nl": ["dum"],
    "sa": ["pi"],
    "tr": ["ota"],
    "zh": ["cmn", "hak", "ltc", "nan", "och", "yue"],
}


def normalise_spelling(text: str) -> str:
    """Remove case, outer hyphens and optional marks, and unify variant letters."""
    return unicodedata.normalize("NFC", text.strip("-").lower()).translate(_SPELLING_TABLE)


def normalise_headword(word: str) -> str:
    """Like `normalise_spelling`, and also remove vowel length marks."""
    return normalise_spelling(unicodedata.normalize("NFD", word).translate(_LENGTH_MARK_TABLE))


def normalise_language(code: str) -> str:
    return next((main for main, codes in _VARIETIES_BY_LANGUAGE.items() if code in codes), code)


def index_by_word(table, column: str, normalise=normalise_headword):
    """Return the first row of each word in `column`, indexed by the normalised word."""
    table = table.set_axis([normalise(word) for word in table[column]])
    return table[~table.index.duplicated()]
