"""Write the phone error rates that `curate languages` shows."""

from pronunciation_data import load_dev_gold, load_extra_language_gold, score_language

from curate.phonology.languages import load_language
from curate.pronunciation.language_listing import PHONE_ERRORS_PATH

HEADER = """\
# Phone error, in percent, on 300 words of Wiktionary for each language.
# `benchmarks/write_phone_errors.py` writes this file.
"""

if __name__ == "__main__":
    lines = [
        f"{code} = {score_language(load_language(code), gold):.1f}\n"
        for code, gold in sorted((load_dev_gold() | load_extra_language_gold()).items())
    ]
    PHONE_ERRORS_PATH.write_text("".join([HEADER, *lines]), "utf-8")
