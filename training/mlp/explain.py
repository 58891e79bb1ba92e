"""Plain-text explanation of a network's output at each input position."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from curate.core.text_table import format_columns
from curate.phonology.segments import BOUNDARY, EMPTY, GROUPS
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.mlp.alphabet import Alphabet, LetterAlphabet
from curate.training.mlp.model import MlpModel
from curate.transducer.encoding.inputs import UNKNOWN_SPELLING, EncodedBatch
from curate.transducer.encoding.tracks import CLOSING, OPENING, parse_input_segments
from curate.transducer.network.outputs import Chunk, split_into_groups
from curate.transducer.transducer import ChunkChoice

_ANSWER_COUNT = 5


class _DisplayChoice(NamedTuple):
    """A choice's segments and cost, plus its letters if the alphabet is a `LetterAlphabet`."""

    sounds: Chunk
    letters: str
    cost: float


def explain_prediction(model: MlpModel, word: str, reading: TranscriptionResult) -> str:
    """Format the top answer's output and probability per position, with the alternatives."""
    (costs,) = model.search_outputs([word], [reading], _ANSWER_COUNT)
    answers = model.decode_answers(costs, _ANSWER_COUNT)
    (letters,) = model.extract_letters([word], [reading.ipa])
    encoded = model.encoder([letters], [reading.ipa])
    primary_transducer, inputs = (
        model.transducers[0],
        encoded.get_inputs(model.settings.networks[0]),
    )
    paths = [
        path
        for output in answers
        for path in primary_transducer.find_paths(inputs, [output])
        if path
    ]

    lines = [f"{word}  /{reading.ipa}/  ({reading.source})", ""]
    if paths:
        labels = _build_label_columns(model, letters, reading.ipa, encoded)
        letter_header = ["written"] if isinstance(model.alphabet, LetterAlphabet) else []
        rows = [[*labels, *GROUPS, *letter_header, "p", "in other answers"]]
        by_position = zip(
            *(_to_display_choices(model.alphabet, path) for path in paths), strict=True
        )
        for cells, choices in zip(zip(*labels.values(), strict=True), by_position, strict=True):
            rows.append([*cells, *_format_choice_cells(model.alphabet.segments, choices)])
        lines += [*format_columns(rows), ""]
    answer_rows = [
        [str(rank), f"{answer.cost:.2f}", answer.word, answer.ipa]
        for rank, answer in enumerate(answers.values(), 1)
    ]
    return "\n".join(lines + format_columns([["rank", "cost", "answer", "segments"], *answer_rows]))


def _build_label_columns(
    model: MlpModel, word: str, ipa: str, encoded: EncodedBatch
) -> dict[str, list[str]]:
    """Return the columns that identify the input symbol at each position."""
    sounds, letters = (
        [symbol for symbol in symbols if symbol != BOUNDARY]
        for symbols in (parse_input_segments(ipa), word)
    )
    if model.encoder.edges:
        sounds, letters = ([OPENING, *symbols, CLOSING] for symbols in (sounds, letters))
    if not model.reads_sounds:
        return {"letter": letters}
    if not model.settings.letters or word == UNKNOWN_SPELLING:
        return {"segment": sounds}
    letters_by_sound = [""] * len(sounds)
    for letter, start, end in zip(letters, np.append(0, encoded.ends), encoded.ends, strict=False):
        # Attach a silent letter to the preceding sound.
        letters_by_sound[start if start < end else max(0, start - 1)] += letter
    return {"segment": sounds, "letters": letters_by_sound}


def _to_display_choices(alphabet: Alphabet, path: Sequence[ChunkChoice]) -> list[_DisplayChoice]:
    display_choices = []
    for choice, sounds in zip(
        path, alphabet.to_sound_chunks([step.chunk for step in path]), strict=True
    ):
        letters = ""
        if isinstance(alphabet, LetterAlphabet):
            letters = "".join(alphabet.letters[symbol_id] for symbol_id in choice.chunk) or EMPTY
        display_choices.append(_DisplayChoice(sounds, letters, choice.cost))
    return display_choices


def _format_choice_cells(names: Sequence[str], choices: Sequence[_DisplayChoice]) -> list[str]:
    """Format one position's cells. `choices` has one item per answer, in rank order."""

    def format_choice(choice: _DisplayChoice) -> str:
        return choice.letters or " ".join(names[symbol_id] for symbol_id in choice.sounds) or EMPTY

    best = choices[0]
    head, consonant, vowel = (
        names[symbol_id] or EMPTY for symbol_id in split_into_groups(best.sounds, names)
    )
    vowel = " ".join([vowel, *(names[symbol_id] for symbol_id in best.sounds[len(GROUPS) :])])
    cost_by_alternative = {format_choice(choice): choice.cost for choice in reversed(choices)}
    del cost_by_alternative[format_choice(best)]
    competitors = [
        f"{alternative} {exp(-cost_by_alternative[alternative]):.2f}"
        for alternative in sorted(cost_by_alternative, key=cost_by_alternative.__getitem__)
    ]
    letter_cell = [best.letters] if best.letters else []
    return [head, consonant, vowel, *letter_cell, f"{exp(-best.cost):.2f}", ", ".join(competitors)]
