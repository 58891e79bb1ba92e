"""Printing scores as text, or as JSON with `--json`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from curate.core.text_table import format_columns

_HIDDEN_KEYS = {"history", "errors", "comparisons", "models"}
_MAX_DISPLAYED_EXCEPTIONS, _MAX_DISPLAYED_TIES = 20, 5


def print_scores(scores: Mapping[str, Any], as_json: bool) -> None:
    print(json.dumps(scores, ensure_ascii=False) if as_json else "\n".join(_format_scores(scores)))


def print_grammar(grammar: Mapping[str, Any], as_json: bool) -> None:
    """Print a grammar that was fitted to tableaux."""
    if as_json:
        print_scores(grammar, as_json)
        return
    if "ranking" in grammar:
        print(" ≫ ".join(", ".join(stratum) for stratum in grammar["ranking"]))
    else:
        rows = [[name, f"{weight:.4f}"] for name, weight in grammar["weights"].items()]
        print(*format_columns([["constraint", "weight"], *rows]), sep="\n")
        print(f"\nlog-likelihood {grammar['log_likelihood']:.6f}")
    if "exceptions" in grammar:
        _print_exceptions(grammar)
        return
    predicted = [list(map(str, row.values())) for row in grammar["predictions"]]
    print("", *format_columns([list(grammar["predictions"][0]), *predicted]), sep="\n")


def print_constraints(
    weights: Mapping[str, float], definitions: Mapping[str, str], statistics: Mapping[str, float]
) -> None:
    """Print the non-lexical constraints in descending order of weight, then `statistics`."""
    from curate.training.ot.grammar.constraints import LEXICAL

    rows = [
        [name, f"{weights[name]:.2f}", definitions[name]]
        for name in sorted(weights, key=lambda name: -weights[name])
        if name not in LEXICAL
    ]
    print(
        *format_columns([["constraint", "weight", "definition"], *rows], right_aligned=[1]),
        sep="\n",
    )
    print("", *_format_scores(statistics), sep="\n")


def _print_exceptions(grammar: Mapping[str, Any]) -> None:
    exceptions = grammar["exceptions"]
    counts = {name: grammar[name] for name in ("words", "underivable", "accuracy")}
    print("", *_format_scores(counts | {"exceptions": len(exceptions)}), sep="\n")
    rows = [
        [
            exception["input"],
            exception["attested"],
            " ".join(exception["optimal"][:_MAX_DISPLAYED_TIES]),
        ]
        for exception in exceptions[:_MAX_DISPLAYED_EXCEPTIONS]
    ]
    if rows:
        print("", *format_columns([["input", "attested", "optimal"], *rows]), sep="\n")


def to_json(scores: Mapping[str, Any]) -> str:
    return json.dumps(scores, ensure_ascii=False, indent=2) + "\n"


def _format_scores(scores: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in {**scores.get("models", {}), **scores}.items():
        if name in _HIDDEN_KEYS and name in scores:
            continue
        if isinstance(value, Mapping):
            yield f"{indent}{name}"
            yield from _format_scores(value, indent + "  ")
        else:
            display_value = (
                " to ".join(map(str, value)) if isinstance(value, list | tuple) else value
            )
            label = indent + name.replace("_", " ")
            yield f"{label:<24} {'-' if display_value is None else display_value}"
    if "errors" in scores and not indent:
        yield from _format_errors(scores["errors"])
    for comparison in scores.get("comparisons", ()):
        yield from _format_comparison(comparison, scores["models"])


def _format_errors(errors: Mapping[str, Any]) -> Iterator[str]:
    yield "\nWrong words by category (a word may be in several)"
    for category, summary in errors.items():
        yield f"{category:<24} {summary['count']}"
        for example in summary["examples"]:
            yield f"    {example['word']}: {example['expected']}, not {example['answer'] or '-'}"


def _format_comparison(comparison: Mapping[str, Any], models: Mapping[str, Any]) -> Iterator[str]:
    first, second = comparison["first"], comparison["second"]
    yield (
        f"\n{first} against {second}: {comparison['difference']:+.2f} points of accuracy, "
        f"p = {comparison['p_value']} (paired bootstrap)"
    )
    yield f"{'wrong words':<24} {'first':>7} {'second':>7} {'p':>7}"
    for category, p_value in comparison["category_p_values"].items():
        first_count, second_count = (
            models[name]["errors"][category]["count"] for name in (first, second)
        )
        yield f"{category:<24} {first_count:>7} {second_count:>7} {p_value:>7.4f}"
