"""Ordered rewrite rules, in the notation of phonology: `p t k -> b d ɡ / ::V:: _ ::V::`.

docs/guides/languages.md describes the notation. Each rule compiles to one regular expression that
runs once over all words joined by newlines, which is several times faster than once per word.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial

import regex

from curate.errors import DataError
from curate.phonology.languages.language import RewriteRules

Rewriter = Callable[[Sequence[str]], list[str]]
_RewriteStep = Callable[[str], str]

_CLASS = re.compile(r"::(\w+)::")
_DEFINITION = re.compile(r"::(\w+)::\s*=(.+)")
_RULE = re.compile(r"(?P<old>.+?)->(?P<new>[^/]+)(?:/(?P<left>[^_]*)_(?P<right>[^_]*))?")
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})")
# These constructs can match a newline, and so read or modify the next word.
_CROSSES_WORDS = re.compile(r"\\[sWDPXRnxAZ]|\(\?s|\\u000[aA]")
_EMPTY_SYMBOL = "0"


@cache
def compile_rewriter(rules: RewriteRules) -> Rewriter:
    """Compile `rules`: text in the rule notation, or (regular expression, replacement) pairs."""
    if not isinstance(rules, str):
        pairs = [
            _compile_substitution(pattern, replacement, pattern) for pattern, replacement in rules
        ]
        return lambda words: [_apply_steps(pairs, word) for word in words]
    steps = _parse_rules(rules)
    return lambda words: _apply_steps(steps, "\n".join(words)).split("\n") if words else []


def _apply_steps(steps: Sequence[_RewriteStep], text: str) -> str:
    for step in steps:
        text = step(text)
    return text


def _parse_rules(rules: str) -> list[_RewriteStep]:
    classes: dict[str, str] = {}
    steps: list[_RewriteStep] = []
    for rule_text in filter(None, (line.partition("%")[0].strip() for line in rules.split("\n"))):
        if _CROSSES_WORDS.search(rule_text):
            raise _build_rule_error(
                rule_text, "it could match beyond the word; list the letters instead"
            )
        line = _CODE_POINT.sub(lambda match: chr(int(match[1], 16)), rule_text)
        if line == "NFD":
            steps.append(partial(unicodedata.normalize, "NFD"))
        elif definition := _DEFINITION.fullmatch(line):
            classes[definition[1]] = _build_pattern(definition[2], classes, rule_text)
        elif rule := _RULE.fullmatch(line):
            steps.append(_compile_rule(rule, classes, rule_text))
        else:
            raise _build_rule_error(rule_text, "write it as A -> B, or as A -> B / LEFT _ RIGHT")
    return steps


def _compile_rule(rule: re.Match[str], classes: dict[str, str], rule_text: str) -> _RewriteStep:
    old = ["" if item == _EMPTY_SYMBOL else item for item in rule["old"].split()]
    new = ["" if item == _EMPTY_SYMBOL else item for item in rule["new"].split()]
    if not old or len(new) not in (1, len(old)):
        raise _build_rule_error(
            rule_text, f"it has {len(old)} items before the arrow and {len(new)} after"
        )
    replacement: str | Callable[[regex.Match[str]], str]
    if len(new) == 1:
        target = _build_pattern("|".join(old), classes, rule_text)
        replacement = new[0]
    else:
        target = "|".join(map(re.escape, sorted(old, key=len, reverse=True)))
        replacement = partial(_get_replacement, dict(zip(old, new, strict=True)))
    pattern = f"(?:{target})"
    if left := _build_pattern(rule["left"] or "", classes, rule_text):
        # A lookahead for the target skips the slower lookbehind at most positions.
        lookahead = "" if "(" in target.replace("(?", "") else f"(?={target})"
        pattern = f"{lookahead}(?<={left}){pattern}"
    if right := _build_pattern(rule["right"] or "", classes, rule_text):
        pattern += f"(?={right})"
    return _compile_substitution(f"(?m){pattern}", replacement, rule_text)


def _get_replacement(replacements: dict[str, str], match: regex.Match[str]) -> str:
    return replacements[match[0]]


def _build_pattern(text: str, classes: dict[str, str], rule_text: str) -> str:
    def expand_class(name: re.Match[str]) -> str:
        if name[1] not in classes:
            raise _build_rule_error(rule_text, f"{name[0]} is not defined above it")
        return f"(?:{classes[name[1]]})"

    pattern = "".join(text.split()).replace("[^", r"[^\n").replace("#", "(?:^|$)")
    return _CLASS.sub(expand_class, pattern)


def _compile_substitution(
    pattern: str, replacement: str | Callable[[regex.Match[str]], str], rule_text: str
) -> _RewriteStep:
    try:
        compiled = regex.compile(pattern)
        if isinstance(replacement, str) and "\\" in replacement:
            regex.compile(f"(?:{pattern})|").sub(replacement, "")
    except (regex.error, IndexError) as error:
        raise _build_rule_error(rule_text, str(error)) from None
    return partial(compiled.sub, replacement)


def _build_rule_error(rule: str, message: str) -> DataError:
    return DataError(f"'{rule}' is not a valid rule: {message}")
