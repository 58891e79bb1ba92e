"""The labelled word lists that the origin model is fitted on, matched against their donors."""

import pickle
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from origin_data import (
    FOLDS,
    TEST_LANGUAGES,
    find_dictionary,
    get_fold,
    read_gold_origins,
    read_wold,
)
from scorers.normalisation import index_by_word, normalise_headword

from curate.borrowing import lexicons
from curate.borrowing.donor_sources import DonorSource, load_donor_vocabulary
from curate.borrowing.matching.meanings import build_gloss_meanings
from curate.borrowing.matching.vocabulary import build_vocabulary
from curate.borrowing.origin.contacts import get_contacts, load_contacts
from curate.borrowing.origin.donors import Donor, find_candidates
from curate.borrowing.origin.word_features import describe_words
from curate.formats.dictionaries import Entry
from curate.phonology.languages import load_language
from curate.phonology.languages.names import find_language_code, get_language_name
from curate.phonology.segments import segment
from curate.pronunciation.lexicon.word_sources import find_installed_packages
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import transcribe_each

GLOSS_LANGUAGE = load_language("en")
# Languages that the training sets may use as donors, and one that lent each list nothing.
DONORS = [
    "en",
    "ar",
    "fa",
    "fr",
    "es",
    "ru",
    "de",
    "nl",
    "pt",
    "la",
    "grc",
    "el",
    "tr",
    "sa",
    "hi",
    "it",
    "jv",
    "km",
    "pi",
    "hu",
    "zh",
    "ms",
]
DISTRACTORS = {"ar": "sw", "nl": "id", "fr": "ro", "ru": "kk", "fa": "hi", "pt": "tl", "el": "ro"}
WOLD_CODES = {
    "ImbaburaQuechua": "qvi", "Kalina": "car", "LowerSorbian": "dsb", "MandarinChinese": "cmn",
    "OldHighGerman": "goh", "Qeqchi": "kek", "TarifiytBerber": "rif", "Sakha": "sah",
    "Wichi": "mzh", "Mapudungun": "arn",
}  # fmt: skip


class TrainingSet(NamedTuple):
    """`origins` has a language code, `native`, `loan`, or "" for a word without a gold origin."""

    name: str
    kind: str
    fold: int
    words: object
    donors: list
    origins: np.ndarray
    etyma: np.ndarray
    earlier_origins: np.ndarray


@cache
def load_words(code):
    """Return a language's dictionary, or else its installed words, or else None."""
    pronouncer = Pronouncer(load_language(code))
    if code != "zh" and (path := find_dictionary(code)):
        return load_donor_vocabulary(
            pronouncer.language, DonorSource(path), GLOSS_LANGUAGE, [], Resources()
        )
    if find_installed_packages(code):
        return lexicons.load_installed_vocabulary(pronouncer, lexicons.INSTALLED_FORM_COUNT)
    return None


def match_donors(vocabulary, codes):
    """Return the candidates of English, which is always a donor, and of `codes`."""
    english = lexicons.load_installed_vocabulary(
        Pronouncer(GLOSS_LANGUAGE), lexicons.GLOSS_LANGUAGE_FORM_COUNT, vocabulary.meanings.terms
    )
    donors = [english, *filter(None, (load_words(code) for code in codes if code != "en"))]
    return [find_candidates(vocabulary, Donor(donor), 0) for donor in donors]


def select_donors(code, count):
    codes = [donor for donor in get_contacts(load_contacts(), code).donors if donor in DONORS]
    return list(dict.fromkeys([*codes[:count], DISTRACTORS.get(code, "jv")]))


def build_dictionary_set(code, kind):
    """`kind` is `dictionary`, `unglossed` (without glosses) or `short` (a list of 150 words)."""
    vocabulary, gold = load_words(code), index_by_word(read_gold_origins(code), "word")
    gold = gold.reindex(map(normalise_headword, vocabulary.spellings), fill_value="")
    gold.loc[vocabulary.is_name | [word[:1].isupper() for word in vocabulary.spellings]] = ""
    is_main = kind == "dictionary" and code in (*TEST_LANGUAGES, "ur")
    size = {"dictionary": 14_000 if is_main else 7_000, "unglossed": 2_000, "short": 150}[kind]
    rows = np.arange(vocabulary.size)
    if kind != "dictionary":
        rows = rows[gold["origin"].to_numpy() != ""]
    if len(rows) > size:
        # Alphabetical neighbours are sampled together, so that bases stay with derivatives.
        order = rows[np.argsort(np.array(vocabulary.keys)[rows])]
        blocks = np.array_split(order, len(order) // (50 if kind == "dictionary" else 1))
        chosen = np.random.default_rng(0).permutation(len(blocks))[
            : len(blocks) * size // len(rows)
        ]
        rows = np.sort(np.concatenate([blocks[index] for index in chosen]))
    vocabulary, gold = vocabulary.take(rows), gold.iloc[rows]
    if kind == "unglossed":
        vocabulary = build_vocabulary(
            vocabulary.language, vocabulary.spellings, vocabulary.pronunciations
        )
    donors = match_donors(vocabulary, select_donors(code, 12 if is_main else 5))
    columns = (gold[name].to_numpy(object) for name in ("origin", "donor", "earlier_origin"))
    return TrainingSet(
        code, kind, get_fold(code), describe_words(vocabulary, GLOSS_LANGUAGE), donors, *columns
    )


def build_wold_set(name, kind):
    """`kind` is `wold`, `wold-unglossed` or `wold-short` (150 rows)."""
    rows = read_wold().query("language == @name")
    rows = rows.sample(150, random_state=0) if kind == "wold-short" else rows
    groups = list(rows.groupby(["word", "ipa"], sort=False))
    code = WOLD_CODES.get(name) or find_language_code(name)
    entries = [[Entry(word, glosses=tuple(group["gloss"]))] for (word, _), group in groups]
    ipa = [text.replace(" + ", " ") for (_, text), _ in groups]
    vocabulary = build_vocabulary(
        load_language(code),
        [word.replace("_", " ") for (word, _), _ in groups],
        [result.variants for result in transcribe_each(ipa, lambda text: [segment(text)], "")],
        entries=entries,
        meanings=build_gloss_meanings([group[0].glosses for group in entries], GLOSS_LANGUAGE),
    )
    fields = [group["semantic_field"].tolist() for _, group in groups]
    if kind == "wold-unglossed":
        vocabulary = build_vocabulary(
            vocabulary.language, vocabulary.spellings, vocabulary.pronunciations
        )
    labels = {"1": "loan", "0": "native"}
    origins = np.array(
        [labels.get(group["borrowed_score"].iloc[0], "") for _, group in groups], object
    )
    words = describe_words(vocabulary, GLOSS_LANGUAGE, fields if kind == "wold" else None)
    blank = np.full(len(groups), "", object)
    donors = match_donors(vocabulary, select_donors(code, 5))
    return TrainingSet(name, kind, get_fold(name), words, donors, origins, blank, blank)


def list_training_sets():
    """Return the (name, kind) of every training set."""
    names = [name for fold in FOLDS for name in fold]
    codes = [name for name in names if name.islower()]
    return [
        *((code, "dictionary") for code in codes),
        *((name, "wold") for name in names if not name.islower()),
        *((name, "wold-unglossed") for name in [n for n in names if not n.islower()][::2]),
        *((name, "wold-short") for name in [n for n in names if not n.islower()][1::2]),
        *((code, "unglossed") for code in ("sw", "tr", "id", "hi", "hu", "kk")),
        *((code, "short") for code in (*TEST_LANGUAGES, "hu", "th", "nl", "ru")),
    ]


def add_wold_natives(training_set):
    """Label a dictionary's words that WOLD has as native, since gold files list few of them."""
    if training_set.kind != "dictionary":
        return training_set
    rows = read_wold().query("borrowed_score == '0' and analyzability == 'unanalyzable'")
    natives = rows.loc[rows["language"] == get_language_name(training_set.name), "word"]
    is_native = np.isin(training_set.words.vocabulary.spellings, natives.tolist())
    origins = np.where(is_native & (training_set.origins == ""), "native", training_set.origins)
    return training_set._replace(origins=origins)


def load_training_set(name, kind, cache_directory):
    """Build a training set, or read it from `cache_directory` where an earlier run left it."""
    path = cache_directory / f"{name}.{kind}.pickle"
    if not path.exists():
        training_set = (
            build_wold_set(name, kind)
            if kind.startswith("wold")
            else build_dictionary_set(name, kind)
        )
        # The entries are large, and no feature reads them after this point.
        vocabulary = replace(training_set.words.vocabulary, entries=[])
        training_set = training_set._replace(
            words=training_set.words._replace(vocabulary=vocabulary)
        )
        path.write_bytes(pickle.dumps(training_set))
    return add_wold_natives(pickle.loads(path.read_bytes()))
