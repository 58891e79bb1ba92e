"""Network and training hyperparameters. Callers define their own presets."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

# A network's input sequence and reading direction.
View = Literal["sounds", "sounds-backward", "letters", "letters-backward"]
Proportion = Annotated[float, Meta(ge=0, lt=1)]
PositiveSize = Annotated[int, Meta(ge=1, le=4096)]


class NetworkSettings(msgspec.Struct, frozen=True, kw_only=True):
    """docs/guides/mlp.md describes each field."""

    # Inputs
    window: Annotated[int, Meta(ge=0, le=10)] = 4
    stress: bool = True
    boundaries: bool = True
    letters: bool = True
    history: bool = True
    tiers: bool = True
    embeddings: bool = True
    width: Annotated[int, Meta(ge=13, le=256)] = 16

    # Networks
    networks: Annotated[tuple[View, ...], Meta(min_length=1)] = ("sounds", "letters-backward")
    hidden: Annotated[tuple[PositiveSize, ...], Meta(min_length=1)] = (192, 128)
    activation: Literal["relu", "tanh"] = "relu"

    # Outputs
    joint: bool = True
    ngram: Annotated[int, Meta(ge=0, le=12)] = 6
    ngram_weight: Proportion = 0.45
    beam: Annotated[int, Meta(ge=1, le=256)] = 10

    # Training
    optimiser: Literal["adam", "momentum"] = "adam"
    epochs: Annotated[int, Meta(ge=1, le=10_000)] = 10
    sample: Annotated[int, Meta(ge=1)] = 250_000
    importance: bool = True
    batch: PositiveSize = 256
    rate: Annotated[float, Meta(gt=0, le=1)] = 0.008
    momentum: Proportion = 0.9
    dropout: Proportion = 0.15
    decay: Proportion = 0.1
    discount: Proportion = 0.8

    @property
    def has_letter_view(self) -> bool:
        return any(map(is_letter_view, self.networks))


def is_letter_view(view: str) -> bool:
    return view.startswith("letters")


def is_backward(view: str) -> bool:
    return view.endswith("backward")
