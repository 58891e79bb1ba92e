"""Word tokens with their offsets, and the punctuation between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from curate.borrowing.saved.model import HEADWORD, OriginModel
from curate.core.arrays import Ints, compute_offsets
from curate.inference.tagging.readers import Line

# The classes of the text before a token. A sentence can start after OPENING or SENTENCE_END.
SPACE, HYPHEN, PUNCTUATION, OPENING, SENTENCE_END = range(5)
_GAP_PATTERNS = (
    (SENTENCE_END, regex.compile(r"[\n\p{Sentence_Terminal}…]")),
    (OPENING, regex.compile(r"[:¿¡•|—]|[\p{Pi}„\"]\s*$")),
    (SPACE, regex.compile(r"^[\s\0]*$")),
    (HYPHEN, regex.compile(r"^\s*[\p{Pd}'&/]\s*$")),
)
_LETTER = regex.compile(r"\p{L}")
_ADDRESS = regex.compile(r"(?:https?://|\bwww\.)\S+|(?<![\w.+-])[\w.+-]*+@\w[\w.-]*\w")
_ADDRESS_MARKERS = ("://", "www.", "@")
_PREFIX = regex.compile(r"['-](?<=(?<!\p{L})(\p{L}{1,7}(?:-|'(?=\p{L}))))")
_UNSPACED_RUN = regex.compile(r"[\p{Line_Break=Complex_Context}\p{Han}]+")
# Marks a word boundary in a script without spaces. It has no width in offsets.
_BOUNDARY = "\0"
# These substitutions preserve offsets. A soft hyphen becomes a joiner, which words may contain.
_SUBSTITUTIONS = {"’": "'", "\u00ad": "\u200d", _BOUNDARY: " "}


class Tokens(NamedTuple):
    """The tokens of a batch of lines. Token i is `forms[form_ids[i]]`, at offsets in its line."""

    forms: list[str]
    form_ids: Ints
    line_indices: Ints
    starts: Ints
    ends: Ints
    gaps: Ints


def tokenize_lines(lines: Sequence[Line], model: OriginModel) -> Tokens:
    """Return the tokens that contain a letter. URLs, e-mail addresses and @handles are skipped."""
    text = "\n".join([line.text for line in lines])
    line_offsets = compute_offsets([len(line.text) + 1 for line in lines])
    if lines[0].conllu_rows:
        parts, offsets = _split_at_given_tokens(text, lines, line_offsets)
    else:
        parts, offsets = _split_at_words(text, model)
    forms, form_ids = _encode_strings(parts[1::2])
    gap_texts, gap_ids = _encode_strings(parts[:-1:2])
    gaps = np.array(list(map(_classify_gap, gap_texts)), np.int64)[gap_ids]
    gaps[:1] = SENTENCE_END
    is_word_form = np.array([form.isalpha() or _is_word(form) for form in forms], bool)
    indices = np.flatnonzero(is_word_form[form_ids])
    if len(indices):
        # A word's gap includes the skipped tokens before it.
        first_gaps = np.append(0, indices[:-1] + 1)
        form_gaps = [
            SPACE if is_word else _classify_gap(form)
            for form, is_word in zip(forms, is_word_form.tolist(), strict=True)
        ]
        gaps = np.maximum(gaps, np.array(form_gaps)[form_ids])
        gaps = np.maximum.reduceat(gaps[: indices[-1] + 1], first_gaps)
    starts, ends = offsets[1:-1:2][indices], offsets[2::2][indices]
    line_indices = np.searchsorted(line_offsets, starts, "right") - 1
    return Tokens(
        [form for form, is_word in zip(forms, is_word_form.tolist(), strict=True) if is_word],
        (is_word_form.cumsum() - 1)[form_ids[indices]],
        line_indices,
        starts - line_offsets[line_indices],
        ends - line_offsets[line_indices],
        gaps[: len(indices)],
    )


def _is_word(form: str) -> bool:
    return bool(_LETTER.search(form)) and not _ADDRESS.match(form)


def _classify_gap(text: str) -> int:
    return next((gap for gap, pattern in _GAP_PATTERNS if pattern.search(text)), PUNCTUATION)


def _encode_strings(strings: list[str]) -> tuple[list[str], Ints]:
    ids = {string: index for index, string in enumerate(dict.fromkeys(strings))}
    return list(ids), np.fromiter(map(ids.__getitem__, strings), np.int64, len(strings))


def _split_at_given_tokens(
    text: str, lines: Sequence[Line], line_offsets: Ints
) -> tuple[list[str], Ints]:
    offsets = [0]
    for line, line_offset in zip(lines, line_offsets.tolist(), strict=False):
        for _, start, end in line.conllu_tokens:
            offsets += line_offset + start, line_offset + end
    offsets.append(len(text))
    parts = list(map(text.__getitem__, map(slice, offsets, offsets[1:])))
    return parts, np.array(offsets)


def _split_at_words(text: str, model: OriginModel) -> tuple[list[str], Ints]:
    """Return alternating gaps and tokens, which start and end with a gap, and their offsets."""
    language, masked_text = model.language, text
    for character, replacement in _SUBSTITUTIONS.items():
        masked_text = masked_text.replace(character, replacement)
    has_substitutions = masked_text != text
    if any(marker in text for marker in _ADDRESS_MARKERS):
        masked_text = _ADDRESS.sub(lambda match: "_" * len(match[0]), masked_text)
    alternatives = _find_proclitics(masked_text, model)
    pattern = regex.compile(f"({'|'.join([*alternatives, language.word_pattern])})")
    if language.spaces == "none":
        from icu4py.breakers import WordBreaker

        masked_text = _UNSPACED_RUN.sub(
            lambda run: _BOUNDARY.join(["", *WordBreaker(run[0], language.code), ""]), masked_text
        )
    parts = pattern.split(masked_text)
    if pattern.groups > 1:  # `split` also returns the groups of `word_pattern`
        parts = [part for index, part in enumerate(parts) if index % (pattern.groups + 1) < 2]
    if language.spaces == "none":
        parts = [part.replace(_BOUNDARY, "") for part in parts]
    offsets = compute_offsets(np.fromiter(map(len, parts), np.int64, len(parts)))
    if has_substitutions:
        slices = map(slice, offsets[1:-1:2].tolist(), offsets[2::2].tolist())
        parts[1::2] = map(text.__getitem__, slices)
    return parts, offsets


def _find_proclitics(text: str, model: OriginModel) -> list[str]:
    """Return the prefixes in `text`, such as l' or il-, that are proclitics or elided headwords."""
    prefixes = sorted(set(_PREFIX.findall(text)))
    proclitics = model.language.proclitics.split()
    return [
        prefix
        for prefix, method in zip(prefixes, model.find_rows(prefixes)[1], strict=True)
        if (method == HEADWORD and prefix.endswith("'"))
        or model.language.lower(prefix) in proclitics
    ]
