"""Corrections that refer to an attested form, in a table with one entry for all its forms."""

import unicodedata
from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from curate.datasets.review.additions import append_rows, convert_rejected_to_pairs
from curate.datasets.review.corrections import (
    ACCEPT,
    ADD,
    PHONETIC_COLUMNS,
    REJECT,
    Correction,
    Corrections,
    PairKey,
    collect_keys,
    get_row_keys,
)
from curate.datasets.review.identity import PairIdentity
from curate.datasets.review.inflection import is_inflected_donor
from curate.datasets.review.row_corrections import parse_other_donors
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, concatenate_tables

# Columns that a detached form copies from its entry.
_INHERITED_COLUMNS = ["donor_lang", "recipient_lang", "gloss", "kind", "score", "source", "split"]


class ResolvedCorrections(NamedTuple):
    """`corrections` keyed by rows of `outcome`, and `forms` assigned to their new entries."""

    outcome: Outcome
    corrections: Corrections
    forms: pd.DataFrame


def resolve_forms(
    outcome: Outcome, corrections: Corrections, forms: pd.DataFrame, identity: PairIdentity
) -> ResolvedCorrections:
    """Convert each correction of a form into a correction of a row.

    Accepting a form accepts its entry. Any other change applies only to the form, which is detached
    into a separate row unless it is the headword or the entry's only form.
    """
    entries = concatenate_tables(
        [outcome.kept, convert_rejected_to_pairs(outcome.rejected, outcome.kept)]
    )
    if entries.empty or forms.empty:
        return ResolvedCorrections(outcome, corrections, forms)
    index = _FormIndex(entries, forms.reset_index(drop=True), identity)
    entry_keys, resolved = collect_keys(entries), dict(corrections)
    detached_forms: dict[PairKey, _IndexedForm] = {}
    rejections: dict[PairKey, list[PairKey]] = defaultdict(list)
    for key, correction in corrections.items():
        form = index.find_form(key, correction)
        if form is None or correction.decision == ADD or (key in entry_keys and form.is_headword):
            continue
        if correction.decision == REJECT:
            if key not in entry_keys and index.is_rejected_for_all_donors(form, corrections):
                rejections[form.entry].append(key)
                detached_forms[key] = form
        elif (
            key in entry_keys
            or form.has_other_donor
            or (_has_edits(correction, form) and not form.represents_entry)
        ):
            detached_forms[key] = form
        else:
            _redirect_to_entry(resolved, key, form.entry)
    for entry, keys in rejections.items():
        if (
            len({detached_forms[key].position for key in keys})
            == detached_forms[keys[0]].entry_form_count
        ):
            for key in keys:
                del detached_forms[key]
                _redirect_to_entry(resolved, key, entry)
    kept, forms = _detach_forms(outcome.kept, index, detached_forms, entry_keys)
    return ResolvedCorrections(Outcome(kept, outcome.rejected), resolved, forms)


def select_forms(table: pd.DataFrame, forms: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `forms` whose entry is in `table`."""
    return forms if forms.empty else forms[forms["recipient"].isin(table["recipient"])]


class _IndexedForm(NamedTuple):
    position: int  # in the table of forms
    entry: PairKey
    entry_position: int
    entry_form_count: int
    is_headword: bool
    # Whether the line names one of the entry's `other_donors`, and so another pair.
    has_other_donor: bool = False

    @property
    def represents_entry(self) -> bool:
        return self.is_headword or self.entry_form_count == 1


class _FormIndex:
    def __init__(self, entries: pd.DataFrame, forms: pd.DataFrame, identity: PairIdentity) -> None:
        self.entries, self.forms, self._identity = entries, forms, identity
        self._keys = get_row_keys(entries)
        self._entry_positions: dict[str, list[int]] = defaultdict(list)
        for position, key in enumerate(self._keys):
            self._entry_positions[key.recipient].append(position)
        self._form_counts = forms["recipient"].value_counts().to_dict()
        self._forms_by_letters: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for position, (headword, text) in enumerate(forms[["recipient", "form"]].to_numpy()):
            letters = identity.recipient.fold_letters(text)
            self._forms_by_letters[letters].append((position, headword, text))

    def find_form(self, key: PairKey, correction: Correction) -> _IndexedForm | None:
        """Return the form that `key` names, in an entry that has the donor of `key`."""
        donor_identity, forms = self._identity.donor, self._list_forms(key)
        forms.sort(key=lambda form: form.entry.donor != key.donor)
        for form in forms:
            if donor_identity.is_same_word(key.donor, form.entry.donor):
                return form
        is_rejection = correction.decision == REJECT
        for form in forms:
            if not (is_rejection and form.is_headword) and is_inflected_donor(
                key.donor, form.entry.donor, donor_identity, clitics_only=form.is_headword
            ):
                return form
        if is_rejection or "other_donors" not in self.entries:
            return None
        for form in forms:
            other_donors = parse_other_donors(
                self.entries["other_donors"].iloc[form.entry_position]
            )
            if (
                not form.represents_entry
                and (correction.decision or _has_edits(correction, form))
                and any(donor_identity.is_same_word(key.donor, donor) for donor in other_donors)
            ):
                return form._replace(has_other_donor=True)
        return None

    def _list_forms(self, key: PairKey) -> list[_IndexedForm]:
        """Return the forms with the recipient and kind of `key`: exact ones, else any match."""
        identity = self._identity.recipient
        matches = [
            (position, headword, text)
            for position, headword, text in self._forms_by_letters[
                identity.fold_letters(key.recipient)
            ]
            if identity.is_same_word(key.recipient, text)
        ]
        exact_matches = [match for match in matches if match[2] == key.recipient]
        forms = [
            _IndexedForm(
                position,
                self._keys[entry_position],
                entry_position,
                self._form_counts[headword],
                identity.is_same_word(text, headword),
            )
            for position, headword, text in exact_matches or matches
            for entry_position in self._entry_positions[unicodedata.normalize("NFC", headword)]
            if key.of_kind in ("", self._keys[entry_position].of_kind)
        ]
        return sorted(forms, key=lambda form: not form.is_headword)

    def is_rejected_for_all_donors(self, form: _IndexedForm, corrections: Corrections) -> bool:
        """Return whether no correction accepts `form`, which may have had one row per donor."""
        text = self.forms["form"].iloc[form.position]
        return not any(
            key.recipient == text and correction.decision == ACCEPT
            for key, correction in corrections.items()
        )


def _has_edits(correction: Correction, form: _IndexedForm) -> bool:
    is_relabelled = correction.cells.get("kind", form.entry.of_kind) != form.entry.of_kind
    return is_relabelled or any(
        name in correction.cells for name in (*PHONETIC_COLUMNS, "new_donor")
    )


def _redirect_to_entry(
    corrections: dict[PairKey, Correction], key: PairKey, entry: PairKey
) -> None:
    """Move a correction to `entry`, less form-specific IPA. The later line wins."""
    correction = corrections.pop(key)
    dropped_columns = [
        name
        for name in PHONETIC_COLUMNS
        if name != "recipient_ipa" or key.recipient != entry.recipient
    ]
    correction = correction._replace(
        cells={n: cell for n, cell in correction.cells.items() if n not in dropped_columns}
    )
    if entry not in corrections:
        entry = entry.without_kind
    if entry in corrections:
        earlier, later = sorted((corrections[entry], correction), key=lambda line: line.line_index)
        correction = earlier.merge_with(later)
    corrections[entry] = correction


def _detach_forms(
    kept: pd.DataFrame,
    index: _FormIndex,
    detached_forms: dict[PairKey, _IndexedForm],
    entry_keys: set[PairKey],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `kept` with a row for each of `detached_forms`, and the updated forms table."""
    if not detached_forms:
        return kept, index.forms
    forms, rows = index.forms.copy(), []
    for key, form in detached_forms.items():
        if key not in entry_keys:
            form_cells = forms.loc[form.position, ["count", "example", "example_place"]].to_dict()
            inherited_cells = (
                index.entries.filter(_INHERITED_COLUMNS).iloc[form.entry_position].to_dict()
            )
            rows.append(
                {**inherited_cells, **form_cells, "donor": key.donor, "recipient": key.recipient}
            )
        forms.loc[form.position, "recipient"] = "" if form.is_headword else key.recipient
    if "count" in kept:
        has_detached_form = pd.Series(range(len(kept)), kept.index).isin(
            [form.entry_position for form in detached_forms.values()]
        )
        totals = kept["recipient"].map(forms.groupby("recipient")["count"].sum())
        kept = kept.assign(count=kept["count"].mask(has_detached_form & totals.notna(), totals))
    if rows:
        kept = append_rows(
            kept, apply_schema(pd.DataFrame(rows).filter(list(kept.columns)), "pairs")
        )
    return kept, forms
