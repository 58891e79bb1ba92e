"""The `gather` stage."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import pandas as pd

from curate.core.progress import start_task
from curate.core.threads import map_in_threads
from curate.datasets.gather import jmdict
from curate.datasets.gather.built_in import BUILT_IN_SOURCES
from curate.datasets.gather.entries import build_candidate_pairs, reject_third_language_pairs
from curate.datasets.gather.filter import filter_transliterations
from curate.datasets.gather.sources import GatherInput, InputLayout, read_source
from curate.formats.tables.outcome import Outcome, concatenate_tables
from curate.phonology.languages import LanguagePair
from curate.pronunciation.pronounce_pairs import pronounce
from curate.pronunciation.pronouncer import PronouncerFactory


class _SourceRows(NamedTuple):
    """`are_glosses` is true if the donors are a dictionary's glosses, not explicit pairs."""

    outcome: Outcome
    are_glosses: bool


def gather(
    sources: Sequence[GatherInput],
    pair: LanguagePair,
    layout: InputLayout,
    *,
    filter_lists: bool,
    add_ipa: bool,
    pronouncers: PronouncerFactory,
) -> Outcome:
    """Build a pair table from `sources`.

    Dictionary glosses are always filtered; explicit pairs only if `filter_lists` is true.
    """

    def read_sources() -> list[_SourceRows]:
        return [_read_rows(source, pair, layout, pronouncers) for source in sources]

    uses_jmdict = any(isinstance(source, str) and source in BUILT_IN_SOURCES for source in sources)
    if uses_jmdict and str(pair) == jmdict.PAIR and jmdict.is_installed():
        source_rows = _read_while_training_english_model(read_sources)
    else:
        source_rows = read_sources()
    outcomes = []
    with start_task("Checking pairs", len(sources)) as advance:
        for outcome, are_glosses in source_rows:
            stages: list[Callable[[pd.DataFrame], Outcome]] = []
            if are_glosses:
                stages.append(
                    lambda rows: filter_transliterations(
                        rows, pair, pronouncers, best_gloss_only=True
                    )
                )
            elif filter_lists:
                stages.append(lambda rows: _filter_list(rows, pair, pronouncers))
            if add_ipa:
                stages.append(lambda rows: pronounce(rows, pronouncers))
            outcomes.append(reduce(Outcome.apply_stage, stages, outcome))
            advance(1)
    kept, rejected = (concatenate_tables(tables) for tables in zip(*outcomes, strict=True))
    return Outcome(kept.reset_index(drop=True), rejected.reset_index(drop=True))


def _read_rows(
    source: GatherInput, pair: LanguagePair, layout: InputLayout, pronouncers: PronouncerFactory
) -> _SourceRows:
    name = "the table" if isinstance(source, pd.DataFrame) else source
    with start_task(f"Gathering from {name}"):
        contents = read_source(source, pair, layout)
        if isinstance(contents, Outcome):
            return _SourceRows(contents, are_glosses=False)
        candidates = build_candidate_pairs(contents, pair)
        # The pronouncer keeps these for the filter, and they need no English model.
        pronouncers(pair.recipient)(candidates.kept["recipient"].tolist())
        return _SourceRows(candidates, are_glosses=True)


def _read_while_training_english_model(read: Callable[[], list[_SourceRows]]) -> list[_SourceRows]:
    """Return `read()`. The built-in dictionaries have words that CMUdict lacks."""
    from curate.pronunciation.sources.learned import load_english_model
    from curate.transducer.threads import limit_kernel_blas_threads

    jobs: list[Callable[[], Any]] = [read, load_english_model]
    # Find the BLAS libraries first: listing them can deadlock with another thread's import.
    with limit_kernel_blas_threads():
        source_rows, _ = map_in_threads(operator.call, jobs)
    return list(source_rows)


def _filter_list(
    table: pd.DataFrame, pair: LanguagePair, pronouncers: PronouncerFactory
) -> Outcome:
    outcome = filter_transliterations(table, pair, pronouncers)
    if str(pair) != jmdict.PAIR:
        return outcome
    origins = jmdict.iter_installed_words(only_with_origins=True)
    return outcome.apply_stage(lambda rows: reject_third_language_pairs(rows, origins, pair))
