"""The `detect` stage: the origin of each word of a list."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from curate.borrowing.detect.concepts import compute_concept_log_odds
from curate.borrowing.detect.corrections import REMOVED, build_correction_labels, correct_word_list
from curate.borrowing.detect.donor_selection import (
    VocabularyLoader,
    load_donors,
    select_default_sources,
)
from curate.borrowing.detect.recipient import Recipient
from curate.borrowing.detect.word_list import (
    WordList,
    WordListSource,
    matches_language,
    read_word_list,
    resolve_language,
)
from curate.borrowing.detect.words import DistinctWords, collect_distinct_words
from curate.borrowing.donor_sources import (
    DonorSource,
    find_available_sources,
    load_donor_vocabulary,
)
from curate.borrowing.matching.meanings import build_empty_meanings
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin.contacts import ContactTable, get_contacts, load_contacts
from curate.borrowing.origin.donors import Donor
from curate.borrowing.origin.features import UNLISTED
from curate.borrowing.prefetch import prefetch_vocabularies
from curate.core.progress import format_count, log, start_task
from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.datasets.review.reader import read_correction_lines
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables.origins import ORIGIN_COLUMNS, PROBABILITY_COLUMNS
from curate.formats.tables.outcome import get_unused_column_name
from curate.phonology.languages import Language, load_language
from curate.phonology.languages.names import find_language_code
from curate.pronunciation.resources import Resources
from curate.pronunciation.vocabulary import MIN_READABLE_SHARE, build_unreadable_error

_UNDETERMINED = "und"
# Glosses in another language than `gloss_language` share few words with the donors' glosses.
_MIN_SHARED_GLOSS_SHARE = 0.4


class DetectConfig(NamedTuple):
    """The options of `api.detect` that are not resources."""

    language: str | None
    word_column: str | None
    gloss_language: str
    texts: Sequence[Path]
    contacts: Path | None
    ignore_etymologies: bool
    workdir: Path
    encoding: str
    seed: int


class Detection(NamedTuple):
    """The origin table, and the analysis of each language that was judged."""

    table: pd.DataFrame
    recipients: list[Recipient]


def detect_origins(
    source: WordListSource,
    donor_sources: Mapping[str, DonorSource],
    resources: Resources,
    config: DetectConfig,
) -> Detection:
    """Return the list's rows, in order, with their origins or the `reason` why they have none."""
    language, contacts = resolve_language(config.language), load_contacts(config.contacts)
    expected_sources = donor_sources or find_available_sources(
        get_contacts(contacts, language).donors, config.workdir
    )
    with (
        prefetch_vocabularies(expected_sources, load_language(config.gloss_language), resources),
        threadpool_limits(1),
    ):
        return _detect_origins(source, donor_sources, resources, config, contacts)


def _detect_origins(
    source: WordListSource,
    donor_sources: Mapping[str, DonorSource],
    resources: Resources,
    config: DetectConfig,
    contacts: ContactTable,
) -> Detection:
    language = resolve_language(config.language)
    gloss_language = load_language(config.gloss_language)
    word_list = read_word_list(
        source, language, config.encoding, config.word_column, config.gloss_language
    )
    lines = [] if resources.corrections is None else read_correction_lines(resources.corrections)
    word_list, removed_rows = correct_word_list(word_list, lines)
    lists = _split_by_language(
        word_list._replace(table=word_list.table.drop(removed_rows)), language
    )
    skip_reasons = {name: _get_skip_reason(name, lists, language, donor_sources) for name in lists}
    with start_task("Reading the words"):
        recipients = [
            Recipient(
                rows,
                _read_words(rows, name, gloss_language, resources),
                use_etymologies=not config.ignore_etymologies,
            )
            for name, rows in lists.items()
            if not skip_reasons[name]
        ]
    _require_readable_words(recipients, word_list, language)
    counts = [
        _add_text(recipient, gloss_language, config) for recipient in recipients if config.texts
    ]
    gloss_words = [term for r in recipients for term in r.words.vocabulary.meanings.terms]

    @cache
    def load(code: str, source: DonorSource) -> Vocabulary:
        for name, rows in lists.items():
            if find_language_code(name) == code and not source.is_explicit:
                return _read_words(rows, name, gloss_language, resources).vocabulary
        with start_task(f"Reading the words of '{code}'"):
            return load_donor_vocabulary(
                load_language(code), source, gloss_language, gloss_words, resources
            )

    for recipient in recipients:
        donors = _select_donors(recipient, donor_sources, contacts, load, config)
        _drop_unusable_glosses(recipient, donors, word_list.name, gloss_language)
        recipient.match_donors(donors, gloss_language, config.seed)
        if lines:
            recipient.override_labels(
                build_correction_labels(lines, recipient.words.vocabulary, recipient.donors)
            )
        recipient.analyse(contacts, config.seed)
    if len(recipients) > 1 and gloss_words:
        _reanalyse_with_concepts(recipients, contacts, config.seed)
    with start_task("Describing the etyma"):
        answers = pd.concat([recipient.build_answers() for recipient in recipients])
    answers = answers.reindex(word_list.table.index)
    row_reasons = {
        row: skip_reasons[name] for name, rows in lists.items() for row in rows.table.index
    } | dict.fromkeys(removed_rows, REMOVED)
    answers["reason"] = answers["reason"].fillna(pd.Series(row_reasons))
    if counts:
        answers["count"] = pd.concat(counts)
    table = _join_answers(word_list.table, answers, language)
    table.attrs["sources"] = _list_sources(recipients)
    return Detection(table, recipients)


def summarise_detection(table: pd.DataFrame) -> list[str]:
    """Return lines that count the loans by donor language, and unjudged rows by reason."""
    is_loan = table["loan_probability"] >= LOAN_THRESHOLD
    lines = [f"{format_count(int(is_loan.sum()), 'loan')} among {format_count(len(table), 'row')}"]
    for code, count in table.loc[is_loan, "donor_lang"].value_counts().items():
        lines.append(f"  {count:>9,}  from {code or 'an unknown language'}")
    reasons = table.loc[table["loan_probability"].isna(), "reason"]
    for _, group in reasons.groupby(reasons.map(lambda reason: reason.partition(":")[0])):
        ellipsis = ", …" if group.nunique() > 1 else ""
        lines.append(f"  {len(group):>9,}  not judged: {group.iloc[0]}{ellipsis}")
    return lines


def _split_by_language(word_list: WordList, language: str) -> dict[str, WordList]:
    """Group the rows by their `language` cell. A list with one name is all in `language`."""
    names = pd.Series(word_list.get_column("language"), word_list.table.index, dtype=str)
    distinct_names = names[names != ""].unique().tolist()
    if len(distinct_names) < 2:
        return {language or next(iter(distinct_names), _UNDETERMINED): word_list}
    groups = word_list.table.groupby(names.mask(names == "", language or _UNDETERMINED), sort=False)
    return {str(name): word_list._replace(table=rows) for name, rows in groups}


def _get_skip_reason(
    name: str, lists: Mapping[str, WordList], language: str, donors: Collection[str]
) -> str:
    if language and not matches_language(name, language):
        return f"in another language: {name}"
    if list(donors) == [code := find_language_code(name)]:
        if len(lists) == 1:
            raise UsageError(
                f"{format_option('donors')} must differ from the words' language; both are '{code}'"
            )
        return "a word of the donor language"
    return ""


def _read_words(
    rows: WordList, name: str, gloss_language: Language, resources: Resources
) -> DistinctWords:
    pronouncer = resources.get_pronouncer(load_language(find_language_code(name) or _UNDETERMINED))
    return collect_distinct_words(
        rows.get_entries(), rows.get_column("ipa"), pronouncer, gloss_language
    )


def _require_readable_words(
    recipients: list[Recipient], word_list: WordList, language: str
) -> None:
    if not recipients:
        names = ", ".join(dict.fromkeys(filter(None, word_list.get_column("language"))))
        raise DataError(f"{word_list.name}: it has no words of '{language}', only of {names}")
    word_count = sum(len(recipient.words.errors) for recipient in recipients)
    errors = [error for recipient in recipients for error in recipient.words.errors if error]
    if len(errors) > (1 - MIN_READABLE_SHARE) * word_count:
        total = format_count(word_count, "word")
        summary = f"{word_list.name}: {len(errors):,} of {total} cannot be read"
        if recipients[0].code == _UNDETERMINED:
            raise DataError(
                f"{summary}; example: {errors[0]}. Pass {format_option('language')}, or add an ipa "
                "column"
            )
        raise build_unreadable_error(summary, errors, recipients[0].code)


def _add_text(
    recipient: Recipient, gloss_language: Language, config: DetectConfig
) -> "pd.Series[int]":
    """Add meanings from `config.texts` to the recipient's words, and return each row's count."""
    from curate.borrowing.detect.text_meanings import add_text_meanings

    vocabulary, counts = add_text_meanings(
        recipient.words.vocabulary, config.texts, gloss_language, config.encoding, config.seed
    )
    recipient.words = recipient.words._replace(vocabulary=vocabulary)
    return pd.Series(counts[recipient.words.word_by_row], recipient.rows.table.index)


def _select_donors(
    recipient: Recipient,
    named_sources: Mapping[str, DonorSource],
    contacts: ContactTable,
    load: VocabularyLoader,
    config: DetectConfig,
) -> list[Donor]:
    """Return the named or default donors, and the gloss language, which stands for all others."""
    vocabulary, gloss_code = recipient.words.vocabulary, load_language(config.gloss_language).code
    sources = dict(named_sources) or select_default_sources(
        vocabulary, contacts, config.workdir, load, config.seed
    )
    sources.pop(recipient.code, None)
    donors = list(load_donors(sources, load))
    has_evidence = bool(donors) or recipient.has_enough_labels()
    if not has_evidence:
        if recipient.code == gloss_code:
            raise UsageError(
                f"'{gloss_code}' has no candidate donor; pass {format_option('donors')}, or fill "
                "the column origin for some rows"
            )
        log.warning(
            "There is no donor and there are too few labels, so the donor is taken to be the "
            "gloss language, '%s'. Pass %s",
            gloss_code,
            format_option("donors"),
        )
    elif not named_sources and donors:
        log.info("Candidate donors of '%s': %s", recipient.code, ", ".join(d.code for d in donors))
    if gloss_code not in (recipient.code, *sources) and (
        vocabulary.has_meaning.any() or not has_evidence
    ):
        donors.append(Donor(load(gloss_code, DonorSource(None)), is_named=not has_evidence))
    return donors


def _drop_unusable_glosses(
    recipient: Recipient, donors: Sequence[Donor], list_name: str, gloss_language: Language
) -> None:
    """Match by sound only, and name the cause, if the glosses are absent or not the donors'."""
    vocabulary = recipient.words.vocabulary
    glossed = [d.vocabulary for d in donors if d.is_named and d.vocabulary.has_meaning.any()]
    donor_terms = set[str]().union(*(donor.meanings.terms for donor in glossed))
    terms = [term for term in vocabulary.meanings.terms if term.isalpha()]
    if glossed and not terms:
        log.warning("%s has no glosses, so its words are matched by sound only", list_name)
    elif glossed and sum(term in donor_terms for term in terms) < _MIN_SHARED_GLOSS_SHARE * min(
        len(terms), len(donor_terms)
    ):
        log.warning(
            "Few glosses of %s occur in the donors' glosses, which are in '%s', so the words are "
            "matched by sound only. Use glosses in the same language",
            list_name,
            gloss_language.code,
        )
        vocabulary = replace(vocabulary, meanings=build_empty_meanings(vocabulary.size))
        recipient.words = recipient.words._replace(vocabulary=vocabulary)


def _reanalyse_with_concepts(
    recipients: list[Recipient], contacts: ContactTable, seed: int
) -> None:
    concept_log_odds = compute_concept_log_odds(
        [recipient.words.vocabulary for recipient in recipients],
        [recipient.analysis.probabilities[:, UNLISTED:].sum(axis=1) for recipient in recipients],
    )
    for recipient, log_odds in zip(recipients, concept_log_odds, strict=True):
        recipient.analyse(contacts, seed, log_odds)


def _join_answers(table: pd.DataFrame, answers: pd.DataFrame, language: str) -> pd.DataFrame:
    """Append the answers. The user's columns of the same names are kept as `user_NAME`."""
    table = table.rename(
        columns={name: get_unused_column_name(name, table) for name in map(str, answers)}
    )
    if "language" not in table or not table["language"].any():
        table["language"] = language or _UNDETERMINED
    for name in (*ORIGIN_COLUMNS, "reason"):
        if name in PROBABILITY_COLUMNS:
            table[name] = np.round(answers[name].to_numpy(float), 3)
        else:
            table[name] = answers[name].fillna("").astype(str)
    if "count" in answers:
        table["count"] = answers["count"].fillna(0).astype(int)
    return table.reset_index(drop=True)


def _list_sources(recipients: Sequence[Recipient]) -> list[str]:
    """Return the installed resources that the table's pronunciations and etyma come from."""
    vocabularies = [v for r in recipients for v in (r.words.vocabulary, *r.donors.values())]
    return sorted({name for vocabulary in vocabularies for name in vocabulary.sources})
