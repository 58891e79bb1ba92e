"""Settings, presets and ablations of the MLP."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict

from curate.errors import UsageError, format_invalid_choice, format_option
from curate.transducer.settings import NetworkSettings


class MlpSettings(NetworkSettings, frozen=True, kw_only=True):
    """The MLP's settings. See docs/guides/mlp.md for each field."""

    accents: bool = True
    relatives: bool = False
    spelling: bool = True
    phonemic: bool = False
    one_pass: bool = True
    letters_vote: Annotated[float, msgspec.Meta(gt=0, le=100)] = 0.9


# Values of the settings that release 0.1.0 lacked, and that its archives therefore omit.
LEGACY_DEFAULTS: dict[str, Any] = {
    "accents": False,
    "spelling": False,
    "tiers": False,
    "ngram": 0,
    "importance": False,
    "one_pass": False,
    "letters_vote": 0.35,
}

PRESETS = {
    "default": MlpSettings(ngram_weight=0.5, batch=512, dropout=0.1, decay=0.15, discount=0.5),
    "quick": MlpSettings(hidden=(128, 64), epochs=4, dropout=0.0, rate=0.01, discount=0.5),
    "paper": MlpSettings(
        **LEGACY_DEFAULTS,
        window=2,
        stress=False,
        boundaries=False,
        letters=False,
        history=False,
        embeddings=False,
        networks=("sounds",),
        hidden=(20,),
        activation="tanh",
        joint=False,
        phonemic=True,
        optimiser="momentum",
        beam=8,
        epochs=100,
        sample=10**9,
        batch=32,
        rate=0.01,
        dropout=0.0,
        decay=0.0,
        discount=0.0,
    ),
}

_BOOLEAN_SETTINGS = (
    *("stress", "boundaries", "accents", "relatives", "history", "tiers"),
    *("embeddings", "joint", "spelling", "importance"),
)
ABLATIONS: dict[str, dict[str, Any]] = {
    **{name: {name: False} for name in _BOOLEAN_SETTINGS},
    "letters": {"letters": False, "networks": ("sounds", "sounds-backward")},
    "sounds": {"networks": ("letters", "letters-backward")},
    "window": {"window": 2},
    "ngram": {"ngram": 0},
    "beam": {"beam": 1},
    "ensemble": {"networks": ("sounds",)},
}


def build_settings(
    preset: str = "default",
    without: Sequence[str] = (),
    overrides: Mapping[str, object] | None = None,
) -> MlpSettings:
    """Apply the ablations in `without`, then `overrides` (values may be strings), to `preset`."""
    if preset not in PRESETS:
        raise UsageError(format_invalid_choice("preset", preset, PRESETS))
    if {"letters", "sounds"} <= set(without):
        raise UsageError(
            f"{format_option('without')} cannot include both 'letters' and 'sounds': "
            "the network would have no input"
        )
    values = asdict(PRESETS[preset])
    for ablation in sorted(without, key=lambda ablation: ablation == "ensemble"):
        if ablation not in ABLATIONS:
            raise UsageError(format_invalid_choice("part", ablation, ABLATIONS))
        views = values["networks"]
        values |= ABLATIONS[ablation]
        values["networks"] = (
            views[:1] if ablation == "ensemble" else values["networks"][: len(views)]
        )
    for name, value in (overrides or {}).items():
        if name not in values:
            raise UsageError(format_invalid_choice("setting", name, values))
        is_comma_separated = isinstance(values[name], tuple) and isinstance(value, str)
        values[name] = str(value).split(",") if is_comma_separated else value
    try:
        return msgspec.convert(values, MlpSettings, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"invalid setting: {str(error).replace('$.', '')}") from error
