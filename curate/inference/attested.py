"""Attested loanwords of a word or phrase, looked up in the model's training pairs."""

import unicodedata
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from curate.phonology.languages.language import Language, detect_script
from curate.phonology.segments import BOUNDARY
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.attested_pairs import AttestedPair
from curate.training.model import Answer, Model
from curate.training.pronunciations import (
    find_attested_pairs,
    get_donor_readings,
    parse_transcription,
)

# The longest part of a phrase that is looked up, in words. The whole phrase has no limit.
_MAX_SPAN_LENGTH = 4


class MarkedAnswer(NamedTuple):
    """`is_attested` is true if every word of `answer` comes from the training pairs."""

    answer: Answer
    is_attested: bool


class _Span(NamedTuple):
    """Consecutive words of a phrase, and their training pairs, if any."""

    text: str
    pairs: list[AttestedPair]


def prepend_attested_answers(
    model: Model,
    texts: Sequence[str],
    readings: Sequence[TranscriptionResult],
    predictions: Sequence[list[Answer]],
    resources: Resources,
) -> list[list[MarkedAnswer]]:
    """Return, for each of `texts`, its attested loanwords followed by its other `predictions`."""
    loans_by_text = [
        [_mark_attested(pair) for pair in find_attested_pairs(model, text, reading)]
        for text, reading in zip(texts, readings, strict=True)
    ]
    pending_indices = [
        k
        for k, loans in enumerate(loans_by_text)
        if not loans and predictions[k] and BOUNDARY in readings[k].ipa
    ]
    phrases = _compose_phrases(model, [texts[k] for k in pending_indices], resources)
    for index, loans in zip(pending_indices, phrases, strict=True):
        loans_by_text[index] = loans
    _assign_costs(model, texts, readings, predictions, loans_by_text)
    results = []
    for loans, answers in zip(loans_by_text, predictions, strict=True):
        if not loans and len(answers) == 1:
            results.append([MarkedAnswer(answers[0], False)])
            continue
        answer_by_word: dict[str, MarkedAnswer] = {}
        for marked in [*loans, *(MarkedAnswer(answer, False) for answer in answers)]:
            answer_by_word.setdefault(marked.answer.word.replace(" ", ""), marked)
        results.append(list(answer_by_word.values()))
    return results


def _mark_attested(pair: AttestedPair) -> MarkedAnswer:
    return MarkedAnswer(Answer(pair.recipient, pair.recipient_ipa, inf), True)


def _compose_phrases(
    model: Model, texts: Sequence[str], resources: Resources
) -> list[list[MarkedAnswer]]:
    """Join each phrase's attested spans with predictions for the rest; [] if none is attested."""
    spans_by_text = [_split_into_spans(model, text, resources) for text in texts]
    gaps = list({span.text: None for spans in spans_by_text for span in spans if not span.pairs})
    predictions = model.predict(gaps, get_donor_readings(model, gaps, resources), 1) if gaps else []
    answers_by_gap = dict(zip(gaps, predictions, strict=True))

    def join_spans(spans: list[_Span]) -> list[MarkedAnswer]:
        if not spans or not all(span.pairs or answers_by_gap[span.text] for span in spans):
            return []
        parts = [
            _mark_attested(span.pairs[0]).answer if span.pairs else answers_by_gap[span.text][0]
            for span in spans
        ]
        word = _join_words([part.word for part in parts], model.pair.recipient)
        ipa = " ".join(part.ipa for part in parts)
        return [MarkedAnswer(Answer(word, ipa, inf), all(span.pairs for span in spans))]

    return list(map(join_spans, spans_by_text))


def _join_words(words: Sequence[str], language: Language) -> str:
    """Join `words` with spaces, unless `language` has none or they are in kana or Han."""
    is_unspaced = language.spaces == "none" or all(
        unicodedata.east_asian_width(letter) == "W" and detect_script(letter) != "HANGUL"
        for word in words
        for letter in word[:1]
    )
    return ("" if is_unspaced else " ").join(words)


def _split_into_spans(model: Model, text: str, resources: Resources) -> list[_Span]:
    """Split `text` by longest match from the left. Return [] if no span is attested."""
    attested = model.attested_pairs
    words = resources.get_pronouncer(model.pair.donor).split_words(text)
    if attested is None or len(words) < 2 or parse_transcription(text):
        return []
    spans: list[_Span] = []
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + _MAX_SPAN_LENGTH), start, -1):
            span_text = " ".join(words[start:end])
            if pairs := attested.find_by_spelling(span_text):
                break
        if not pairs and spans and not spans[-1].pairs:
            span_text = f"{spans.pop().text} {span_text}"
        spans.append(_Span(span_text, pairs))
        start = end
    return spans if any(span.pairs for span in spans) else []


def _assign_costs(
    model: Model,
    texts: Sequence[str],
    readings: Sequence[TranscriptionResult],
    predictions: Sequence[list[Answer]],
    loans_by_text: list[list[MarkedAnswer]],
) -> None:
    """Set the model's cost on each item of `loans_by_text`, in place and independently of `top`."""
    cost_by_position: dict[tuple[int, int], float] = {}
    pending_positions = []
    for index, loans in enumerate(loans_by_text):
        for rank, (answer, _) in enumerate(loans):
            if predictions[index] and predictions[index][0].word == answer.word:
                cost_by_position[index, rank] = predictions[index][0].cost
            else:
                pending_positions.append((index, rank))
    if pending_positions:
        costs = model.compute_costs(
            [texts[index] for index, _ in pending_positions],
            [readings[index] for index, _ in pending_positions],
            [loans_by_text[index][rank].answer.ipa.split() for index, rank in pending_positions],
        )
        cost_by_position.update(zip(pending_positions, costs, strict=True))
    for (index, rank), cost in cost_by_position.items():
        answer, is_attested = loans_by_text[index][rank]
        loans_by_text[index][rank] = MarkedAnswer(answer._replace(cost=cost), is_attested)
