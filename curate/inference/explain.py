"""Explanation of how a model adapts a word."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from curate.borrowing.saved.model import OriginModel
from curate.errors import DataError, UsageError, format_option
from curate.inference.loanwords import pronounce_readable_parts
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.resources import Resources
from curate.training.model import Model
from curate.training.pronunciations import parse_inline_readings

if TYPE_CHECKING:
    from curate.training.ot.model import OTModel

FORMATS = ("text", "latex", "html")
_MAX_CANDIDATE_COUNT = 50


class ExplanationText(str):
    """A string that a notebook displays as an HTML tableau, or else as preformatted text."""

    tableau_html = ""

    def _repr_html_(self) -> str:
        return self.tableau_html or f"<pre>{escape(self)}</pre>"


def explain_word(
    model: Model | OriginModel,
    word: str,
    resources: Resources,
    candidates: Sequence[str],
    format: str,
) -> ExplanationText:
    """Return an MLP's output for each segment of `word`, an OT tableau, or competing origins.

    `format` must be in `FORMATS`.
    """
    if len(candidates) > _MAX_CANDIDATE_COUNT:
        raise UsageError(
            f"{format_option('candidates')} accepts at most {_MAX_CANDIDATE_COUNT} forms; "
            f"got {len(candidates)}"
        )
    if isinstance(model, OriginModel):
        from curate.inference.origins.explain import explain_origin

        if candidates or format != "text":
            raise _build_tableau_error(model.kind)
        return ExplanationText(explain_origin(model, word, resources))
    (text,), (reading,) = pronounce_readable_parts(model, [word], resources)
    if reading.error:
        raise DataError(f"cannot explain '{word[:80]}': {reading.error}")
    if model.kind != "ot" and format == "text" and not candidates:
        return ExplanationText(model.explain(text, reading))
    from curate.training.ot.model import OTModel
    from curate.training.ot.tableaux.explain import build_explanation
    from curate.training.ot.tableaux.render import RENDERERS

    if not isinstance(model, OTModel):
        raise _build_tableau_error(model.kind)
    candidate_ipa = _pronounce_candidates(candidates, model, resources)
    tableau = build_explanation(model, text, reading, candidate_ipa)
    result = ExplanationText(RENDERERS[format](tableau))
    result.tableau_html = RENDERERS["html"](tableau)
    return result


def _build_tableau_error(kind: str) -> UsageError:
    return UsageError(
        f"{format_option('candidates')} and {format_option('format')} require an OT model; "
        f"got a model of kind '{kind}'"
    )


def _pronounce_candidates(
    candidates: Sequence[str], model: "OTModel", resources: Resources
) -> list[str]:
    """Return the IPA of candidates in recipient orthography or /IPA/, ignoring syllable dots."""
    readings = parse_inline_readings(candidates)
    spellings = [candidate for candidate in candidates if candidate not in readings]
    pronouncer = resources.get_pronouncer(model.pair.recipient)
    spelling_readings = pronouncer(word.replace(".", "") for word in spellings)
    readings.update(zip(spellings, spelling_readings, strict=True))
    for candidate, reading in readings.items():
        if reading.error:
            raise DataError(
                f"cannot transcribe the candidate '{candidate[:80]}': {reading.error}. "
                "Enclose IPA in slashes"
            )
    return [strip_ipa_stress_and_boundaries(readings[candidate].ipa) for candidate in candidates]
