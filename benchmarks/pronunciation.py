"""Pronunciation without a lexicon, beside three G2P libraries, and learned from a lexicon."""

from statistics import mean

import msgspec
import pandas as pd
from harness import Row
from pronunciation_data import (
    group_pronunciations,
    load_dev_gold,
    load_extra_language_gold,
    load_held_out_gold,
    read_sigmorphon,
    score_language,
)
from scorers.classification import compute_percentage

from curate.phonology.languages import load_language
from curate.phonology.languages.coverage import has_orthography, list_espeak_voices
from curate.pronunciation.sources.learned import SETTINGS
from curate.transducer.g2p import to_nfd, train_g2p

NO_CORRECTIONS = {
    "before": (),
    "after": (),
    "after_by_variety": {},
    "missing_marks": (),
    "english_loans": "",
}
SIGMORPHON_NAMES = "arm_e bul dut fre geo hbs_latn hun jpn_hira kor vie_hanoi"


def score_libraries(language, gold):
    """Return the phone error of each library that supports `language`, without corrections."""
    return {
        name: score_language(
            msgspec.structs.replace(language, pronunciation=source, **NO_CORRECTIONS), gold
        )
        for name, source, is_supported in (
            ("Epitran", "epitran", language.epitran),
            ("eSpeak NG", "espeak", language.code in list_espeak_voices()),
            ("orthography2ipa", "orthography2ipa", has_orthography(language.code)),
        )
        if is_supported
    }


def measure_phone_error():
    dev_gold, held_out_gold = load_dev_gold(), load_held_out_gold()
    errors, best_library_errors = {}, {}
    for code, gold in sorted((dev_gold | load_extra_language_gold()).items()):
        language = load_language(code)
        errors[code] = {"curate": score_language(language, gold)}
        library_errors = score_libraries(language, gold)
        best_library_errors[code] = min(library_errors.values())
        if code in held_out_gold:
            errors[code]["curate, other words"] = score_language(language, held_out_gold[code])
        yield Row("Phone error rate", code, errors[code] | library_errors)
    table = pd.DataFrame(errors).T.assign(**{"Best library": pd.Series(best_library_errors)})
    for name, rows in (
        (
            f"{len(dev_gold)} WikiPron languages",
            table.loc[list(dev_gold), ["curate", "Best library"]],
        ),
        (f"{len(held_out_gold)} with other words", table.loc[list(held_out_gold)]),
    ):
        yield Row("Mean phone error rate", name, rows.mean().to_dict())


def load_phones(name, split):
    pairs = read_sigmorphon(name, split)
    return group_pronunciations((to_nfd(word), tuple(ipa.split())) for word, ipa in pairs)


def measure_learned():
    errors = []
    for name in SIGMORPHON_NAMES.split():
        model, test = (
            train_g2p(load_phones(name, "train"), SETTINGS, name),
            load_phones(name, "test"),
        )
        is_wrong = [
            not variants or tuple(variants[0].split()) not in references
            for variants, references in zip(model(list(test)), test.values(), strict=True)
        ]
        errors.append(compute_percentage(is_wrong))
        yield Row("Word error rate", name, {"curate": errors[-1]})
    yield Row("Word error rate", "mean", {"curate": mean(errors)})
