"""Serialization and validation of an OT model's header and grammar."""

import zlib
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Ints
from curate.phonology.languages import LanguagePair
from curate.training.context_rules import ContextRules
from curate.training.ot.grammar.endings import Endings, HashedEndings
from curate.training.ot.grammar.grammar import Grammar
from curate.training.ot.grammar.patterns import PatternBits, encode_patterns
from curate.training.ot.grammar.space import AFFIX_KIND_COUNT, Affix, CellSpace
from curate.training.ot.settings import PRESETS, OTSettings

Arrays = Mapping[str, NDArray[Any]]

_GRAMMAR_KEYS = ("cells", "which", "counts", "banned")
_PATTERN_PREFIX = "patterns/"


class OTHeader(msgspec.Struct, kw_only=True):
    """Models of release 0.1.0 lack the fields that have defaults."""

    pair: LanguagePair
    settings: OTSettings
    inputs: list[str]
    outputs: list[str]
    affixes: list[Affix]
    constraints: list[str]
    digests: dict[str, str]
    spellings: dict[str, str]
    spelling_rules: ContextRules | None = None
    repairs_script: bool = msgspec.field(default=False, name="mends_spelling")
    endings: Endings | None = None
    definitions: dict[str, str] = {}
    user_constraints: list[str] = msgspec.field(default_factory=list, name="own_constraints")
    metrics: dict[str, int | float] = msgspec.field(default_factory=dict, name="findings")


def get_grammar_fields(grammar: Grammar) -> dict[str, Any]:
    """Return the `OTHeader` fields that describe `grammar`."""
    space = grammar.space
    return {
        "inputs": space.inputs.segments[1:],
        "outputs": space.outputs.segments[1:],
        "affixes": space.affixes,
        "endings": None if isinstance(space.endings, HashedEndings) else space.endings,
        "constraints": list(grammar.names),
        "definitions": dict(grammar.definitions),
    }


def get_grammar_arrays(grammar: Grammar) -> dict[str, NDArray[Any]]:
    patterns = {
        _PATTERN_PREFIX + name: bits for name, bits in grammar.space.patterns._asdict().items()
    }
    arrays = grammar.cells, grammar.which, grammar.counts, grammar.banned
    return dict(zip(_GRAMMAR_KEYS, arrays, strict=True)) | patterns


def load_grammar(header: OTHeader, arrays: Arrays) -> Grammar:
    """Load a grammar, validating every index because the kernels do not check bounds."""
    _require(header.settings.preset in PRESETS, f"unknown preset '{header.settings.preset}'")
    _require(bool(header.inputs and header.outputs), "inputs and outputs must not be empty")
    for kind, ipa in header.affixes:
        _require(0 <= kind < AFFIX_KIND_COUNT and bool(ipa.split()), f"invalid affix {(kind, ipa)}")
    empty = encode_patterns([], len(header.inputs) + 1, len(header.outputs) + 1)
    patterns = PatternBits(
        *(arrays.get(_PATTERN_PREFIX + name, bits) for name, bits in empty._asdict().items())
    )
    endings = HashedEndings() if header.endings is None else header.endings
    space = CellSpace(header.inputs, header.outputs, header.affixes, endings, patterns)
    cells, constraint_ids, counts, banned = (arrays[name] for name in _GRAMMAR_KEYS)
    # Every grammar bans two adjacent word edges, which is the first syllable cell.
    is_consistent = space.offsets["syllables"] in banned and banned.max() < space.offsets["rarity"]
    is_consistent = is_consistent and arrays["native"].shape[-1] == len(space.outputs.segments)
    is_consistent = is_consistent and patterns.edits.shape == empty.edits.shape
    _require(
        is_consistent and cells.max(initial=0) < space.size,
        "segments do not match the array shapes",
    )
    weight_counts = {len(arrays["production"]), len(arrays["search"])}
    _require(weight_counts == {len(header.constraints)}, "constraint and weight counts differ")
    return Grammar(
        space, header.constraints, cells, constraint_ids, counts, banned, header.definitions
    )


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def compress_value(value: object) -> Ints:
    return np.frombuffer(zlib.compress(msgspec.msgpack.encode(value)), np.uint8)


def decompress_value(array: Ints) -> Any:
    return msgspec.msgpack.decode(zlib.decompress(array.data))
