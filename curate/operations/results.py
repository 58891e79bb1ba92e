"""Scores and fitted grammars: dicts whose keys are also typed attributes."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar, TypedDict

_MAX_DISPLAYED_ROWS = 50
_MAX_REPR_VALUE_LENGTH = 80


class ResultDict(dict[str, Any]):
    """A JSON-serialisable dict. `result.accuracy` is `result["accuracy"]`, with a static type.

    Reading an attribute whose key is absent raises AttributeError. `repr` shows the main keys, and
    `dict(result)` all of them.
    """

    __slots__ = ()
    _repr_keys: ClassVar[tuple[str, ...]] = ()

    if not TYPE_CHECKING:  # so that type checkers report misspelled attributes

        def __getattr__(self, name):
            if name in self:
                return self[name]
            raise AttributeError(f"{type(self).__name__} has no {name!r}; keys: {', '.join(self)}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        fields = [f"{key}={_abbreviate(self[key])}" for key in self._repr_keys if key in self]
        if len(fields) < len(self):
            fields.append("...")
        return f"{type(self).__name__}({', '.join(fields)})"

    def _repr_html_(self) -> str:
        return _render_html(self)


class ErrorExample(TypedDict):
    word: str
    expected: str
    answer: str


class ErrorCategory(TypedDict):
    count: int
    examples: list[ErrorExample]


class ModelScores(ResultDict):
    """The scores of one model, from `evaluate` or cross-validation. Rates are percentages."""

    __slots__ = ()
    _repr_keys = ("words", "accuracy", "top5_accuracy", "training_accuracy", "folds")

    words: int
    accuracy: float
    signature: str
    # If at least one word was scored:
    accuracy_interval: list[float]
    top5_accuracy: float
    # If the model was trained on every word:
    training_accuracy: float
    # From `evaluate`. None if the model has no record of its training words.
    seen_in_training: int | None
    # If loanwords were scored:
    model: str
    pair: str
    character_error: float
    unanswered: int
    # For an MLP that reads segments:
    head_error: float
    consonant_error: float
    vowel_error: float
    # If an OT model's donors were scored:
    authors_accuracy: float
    reachability: float
    in_lexicon: float
    # From `evaluate`; `accuracy_by_kind` only if the rows are of several kinds:
    ambiguity: float
    accuracy_by_kind: dict[str, float]
    # With `baselines=True`:
    baselines: dict[str, float]
    informed_baselines: dict[str, float]
    # With `errors=True`; `loanwords` for an OT model only:
    errors: dict[str, ErrorCategory]
    loanwords: "ModelScores"
    # From cross-validation; `history` (error rates by split, group and epoch) for an MLP only:
    folds: int
    history: dict[str, dict[str, list[float]]]


class PairedTest(TypedDict):
    """A paired bootstrap test. `difference` is the accuracy of `first` minus that of `second`."""

    first: str
    second: str
    difference: float
    p_value: float
    category_p_values: dict[str, float]


class ModelComparison(ResultDict):
    """The scores of each model by name, and a paired test for each pair of models."""

    __slots__ = ()

    models: dict[str, ModelScores]
    comparisons: list[PairedTest]

    def __repr__(self) -> str:
        accuracies = {name: scores["accuracy"] for name, scores in self["models"].items()}
        return f"{type(self).__name__}(accuracy={_abbreviate(accuracies)}, ...)"

    def _repr_html_(self) -> str:
        score_rows = [
            {"name": name, **_select_scalars(scores, exclude="signature")}
            for name, scores in self["models"].items()
        ]
        test_rows = [_select_scalars(test) for test in self["comparisons"]]
        return _render_html(score_rows) + _render_html(test_rows)


class JudgementScores(ResultDict):
    """Agreement between a model's costs and ratings. An undefined statistic is None."""

    __slots__ = ()
    _repr_keys = ("forms", "unreachable", "spearman", "pairs", "pair_agreement")

    forms: int
    unreachable: int
    spearman: float | None
    pairs: int
    pair_agreement: float | None


class CandidatePrediction(TypedDict):
    input: str
    candidate: str
    frequency: float
    probability: float


class TableauxFit(ResultDict):
    """A grammar fitted to tableaux, and its predictions."""

    __slots__ = ()
    _repr_keys = ("weights", "ranking", "log_likelihood", "accuracy")

    accuracy: float
    predictions: list[CandidatePrediction]
    # With `strict=False`:
    weights: dict[str, float]
    log_likelihood: float
    # With `strict=True`: the strata, highest first.
    ranking: list[list[str]]


class RankingMismatch(TypedDict):
    """An input whose attested output is not the only optimal candidate."""

    input: str
    attested: str
    optimal: list[str]


class ConstraintRanking(ResultDict):
    """A strict ranking fitted to pairs. `ranking` lists the strata, highest first."""

    __slots__ = ()
    _repr_keys = ("ranking", "words", "accuracy")

    ranking: list[list[str]]
    words: int
    underivable: int
    accuracy: float
    exceptions: list[RankingMismatch]


def _abbreviate(value: object) -> str:
    text = str(value)
    return text if len(text) <= _MAX_REPR_VALUE_LENGTH else f"{text[:_MAX_REPR_VALUE_LENGTH]}..."


def _select_scalars(record: Mapping[str, object], exclude: str = "") -> dict[str, object]:
    return {
        key: value
        for key, value in record.items()
        if key != exclude and not isinstance(value, dict)
    }


def _render_html(value: object) -> str:
    """Render a mapping as a key-value table, a list of mappings as rows, and the rest as text."""
    if isinstance(value, Mapping):
        return _render_table(
            [f"<th>{escape(str(key))}</th>{_render_cells([item])}" for key, item in value.items()]
        )
    if not isinstance(value, list | tuple):
        return "-" if value is None else escape(str(value))
    if value and all(isinstance(item, Mapping) for item in value):
        columns = list(dict.fromkeys(key for record in value for key in record))
        header = "".join(f"<th>{escape(str(column))}</th>" for column in columns)
        return _render_table([_render_cells(map(record.get, columns)) for record in value], header)
    is_ranking = any(isinstance(item, list) for item in value)
    return (" ≫ " if is_ranking else ", ").join(map(_render_html, value))


def _render_cells(values: Iterable[object]) -> str:
    return "".join(f"<td>{_render_html(value)}</td>" for value in values)


def _render_table(rows: Sequence[str], header: str = "") -> str:
    displayed_rows = [*filter(None, [header]), *rows[:_MAX_DISPLAYED_ROWS]]
    if len(rows) > _MAX_DISPLAYED_ROWS:
        displayed_rows.append(f"<td>{len(rows) - _MAX_DISPLAYED_ROWS:,} more rows</td>")
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in displayed_rows)}</table>"
