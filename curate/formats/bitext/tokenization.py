"""Tokenisation, and encoding of tokens as integer IDs."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
import regex

from curate.core.arrays import Ints, Ragged, compute_offsets
from curate.phonology.languages import Language

# `words` drops punctuation; `all` keeps each punctuation mark as a token; `given` splits only at
# ASCII white space, as fast_align does, so a no-break space is part of its token.
TokenizationMode = Literal["words", "all", "given"]

# Scripts written without spaces, identified by their Unicode line-breaking class.
_UNSPACED_SCRIPT_RUN = regex.compile(r"[\p{Line_Break=Complex_Context}\p{Han}]+")


class EncodedText(NamedTuple):
    """Sentences of form IDs. A form is a token as written; a word is its `Language.key`."""

    sentences: Ragged
    forms: list[str]
    word_id_by_form: Ints
    words: list[str]

    def take(self, rows: Ints) -> "EncodedText":
        return self._replace(sentences=self.sentences.take(rows))

    @property
    def word_sentences(self) -> Ragged:
        return Ragged(self.word_id_by_form[self.sentences.values], self.sentences.starts)


def tokenize(text: str, language: Language, tokens: TokenizationMode = "words") -> list[str]:
    """Return the tokens of `text`, normalised for `language` unless `tokens` is "given"."""
    if tokens == "given":
        return regex.findall(r"[^ \t\n\r\v\f]+", text)
    return _build_tokenizer(language.word_pattern, tokens, "")(
        _insert_word_spaces(language.normalise(text), language)
    )


def encode_lines(lines: Any, language: Language, tokens: TokenizationMode) -> EncodedText:
    """Tokenise a list or Arrow array of `lines`, processing each distinct non-space run once."""
    import pyarrow as pa
    import pyarrow.compute as pc

    split_lines = pc.ascii_split_whitespace(
        pa.array(lines, pa.large_string()) if isinstance(lines, list) else lines
    )
    run_ids, runs = _encode_strings(split_lines.flatten())
    if tokens == "given":
        forms = runs
        is_nonempty = run_ids != (runs.index("") if "" in runs else -1)
        values, sizes = run_ids[is_nonempty], is_nonempty
    else:
        normalised = language.normalise("\n".join([*runs, ""])) if runs else ""
        token_strings = _build_tokenizer(language.word_pattern, tokens, r"\n|")(
            _insert_word_spaces(normalised, language)
        )
        form_ids, forms = _encode_strings(pa.array(token_strings, pa.large_string()))
        is_run_end = form_ids == (forms.index("\n") if forms else -1)
        starts = np.append(0, np.flatnonzero(is_run_end) - np.arange(len(runs)))
        values, starts = Ragged(form_ids[~is_run_end], starts).take(run_ids)
        forms = [form.strip("\n") for form in forms]
        sizes = np.diff(starts)
    sentence_offsets = compute_offsets(sizes)[split_lines.offsets.to_numpy()]
    keys = language.to_key("\n".join(forms)).split("\n") if forms else []
    word_id_by_form, words = _encode_strings(pa.array(keys, pa.large_string()))
    return EncodedText(Ragged(values, sentence_offsets), forms, word_id_by_form, words)


def _insert_word_spaces(text: str, language: Language) -> str:
    """Insert spaces at ICU's dictionary-based word boundaries, if `language` writes none."""
    if language.spaces != "none":
        return text
    from icu4py.breakers import WordBreaker

    return _UNSPACED_SCRIPT_RUN.sub(
        lambda run: f" {' '.join(WordBreaker(run[0], language.code))} ", text
    )


def _encode_strings(strings: Any) -> tuple[Ints, list[str]]:
    encoded = strings.dictionary_encode()
    return encoded.indices.to_numpy(
        zero_copy_only=False, writable=True
    ), encoded.dictionary.to_pylist()


@cache
def _build_tokenizer(
    word_pattern: str, tokens: TokenizationMode, pattern_prefix: str
) -> Callable[[str], list[str]]:
    pattern = regex.compile(
        f"{pattern_prefix}(?:{word_pattern})" + (r"|\S" if tokens == "all" else "")
    )
    if pattern.groups:  # `findall` would return the groups
        return lambda text: [match[0] for match in pattern.finditer(text)]
    return pattern.findall
