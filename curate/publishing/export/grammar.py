"""An OT model's tableaux for the pairs of a table."""

import pandas as pd

from curate.core.progress import log
from curate.errors import UsageError, format_option
from curate.formats.tables.pairs import check_languages
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.model import Model
from curate.training.ot.model import OTModel
from curate.training.ot.tableaux.build import TableauRequest, build_tableaux
from curate.training.ot.tableaux.explain import build_explanations, get_constraint_definition
from curate.training.ot.tableaux.render import render_html
from curate.training.ot.tableaux.tableau import Tableau

_TOP_CANDIDATE_COUNT = 5


def require_ot_model(model: Model | None, table: pd.DataFrame) -> OTModel:
    """Return `model` after checking that it is an OT model for the languages of `table`."""
    if not isinstance(model, OTModel):
        raise UsageError(
            f"tableaux require {format_option('model')} to be a model from `curate train ot`"
        )
    check_languages(table, model.pair)
    return model


def build_export_tableaux(grammar: OTModel, table: pd.DataFrame) -> list[Tableau]:
    """Return one tableau per donor in `table`, with its attested loanwords as candidates."""
    tableaux = [
        result.tableau
        for result in build_tableaux(grammar, _build_requests(table), _TOP_CANDIDATE_COUNT)
    ]
    if underivable_inputs := [
        tableau.input for tableau in tableaux if not any(tableau.frequencies)
    ]:
        log.warning(
            "The grammar cannot derive the attested loanword of %d donors, such as %s. "
            "Their tableaux have no winner, or are omitted if they have no candidates",
            len(underivable_inputs),
            underivable_inputs[0],
        )
    return [tableau for tableau in tableaux if tableau.candidates]


def render_html_tableaux(grammar: OTModel, table: pd.DataFrame) -> str:
    """Render each donor's tableau as `explain` does, with one shared legend. Text is escaped."""
    tableaux = build_explanations(grammar, _build_requests(table))
    return render_html(*tableaux) if tableaux else ""


def get_constraint_definitions(grammar: OTModel) -> dict[str, str]:
    """Return a one-line definition of each constraint, by name."""
    return {name: get_constraint_definition(grammar, name) for name in grammar.weights}


def _build_requests(table: pd.DataFrame) -> list[TableauRequest]:
    recipients_by_donor: dict[tuple[str, str], list[str]] = {}
    for word, ipa, recipient_ipa in (
        table[["donor", "donor_ipa", "recipient_ipa"]].to_numpy().tolist()
    ):
        recipients_by_donor.setdefault((word, ipa), []).append(recipient_ipa)
    return [
        TableauRequest(word, TranscriptionResult((ipa,), "given"), attested)
        for (word, ipa), attested in recipients_by_donor.items()
    ]
