"""Training settings of an OT model."""

from typing import Annotated

import msgspec

from curate.pronunciation.transcriber import TranscriptionResult

# Each preset's `Learner`, as `module:class` in the `presets` package. Imported only when needed.
PRESETS = {
    "default": "default:DefaultLearner",
    "small": "small:SmallLearner",
    "own": "user_constraints:UserConstraintLearner",
    "paper": "paper:PaperLearner",
}


class OTSettings(msgspec.Struct, frozen=True, kw_only=True):
    preset: str
    uniform: bool
    seed: Annotated[int, msgspec.Meta(ge=0)]
    # Whether to search every pronunciation of a loanword, as the paper does, or only the first.
    all_variants: bool = False

    def select_variants(self, loan: TranscriptionResult) -> TranscriptionResult:
        return loan if self.all_variants else loan._replace(variants=loan.variants[:1])

    @property
    def preset_label(self) -> str:
        """The preset name, with the suffix `-uniform` if `uniform` is set."""
        return f"{self.preset}-uniform" if self.uniform else self.preset

    @property
    def uses_meaning(self) -> bool:
        """Whether the preset has semantic constraints."""
        return self.preset in ("default", "small")

    @property
    def is_interpretable(self) -> bool:
        """Whether the preset has few enough constraints to print them all."""
        return self.preset in ("small", "own")
