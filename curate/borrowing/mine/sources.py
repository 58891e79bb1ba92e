"""Build the `TranslationEvidence` from the bitexts and dictionaries of all corpora."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.borrowing.mine.evidence import LanguageCodePair, TranslationEvidence
from curate.borrowing.mine.inputs import PairCorpus
from curate.borrowing.mine.linking import count_given_links, count_links
from curate.borrowing.mine.sentences import SentenceIndex
from curate.formats.tables.outcome import concatenate_tables
from curate.phonology.languages import Language
from curate.word_alignment.corpus import AlignmentConfig, WorkerPool
from curate.word_alignment.word_align import build_skipped_table


class EvidenceResult(NamedTuple):
    """The evidence, the table of skipped lines, and the line counts by `left-right`."""

    evidence: TranslationEvidence
    skipped: pd.DataFrame
    line_counts: dict[str, int]


def build_evidence(
    corpora: Mapping[LanguageCodePair, PairCorpus],
    languages: Sequence[Language],
    alignment_config: AlignmentConfig,
    workers: WorkerPool,
    *,
    words_only: bool,
) -> EvidenceResult:
    """Align and count `corpora`. `words_only` is passed to `TranslationEvidence.add_dictionary`."""
    evidence = TranslationEvidence(languages)
    sentence_index = SentenceIndex({codes: corpus.bitexts for codes, corpus in corpora.items()})
    skipped, line_counts = [build_skipped_table(np.zeros((0, 3), int), [])], {}
    for codes, (bitexts, dictionaries, links) in corpora.items():
        if bitexts:
            left, right = (evidence.languages[code] for code in codes)
            headwords = _collect_compounds(corpora, left), _collect_compounds(corpora, right)
            config = alignment_config._replace(languages=(left, right), headwords=headwords)
            sentence_filter = sentence_index.create_filter((left, right))
            # A bitext with given links is replaced by an empty one, to preserve the indices.
            unlinked = [
                bitext._replace(read=lambda: iter(())) if index in links else bitext
                for index, bitext in enumerate(bitexts)
            ]
            total = count_links(unlinked, config, workers, sentence_filter)
            for index, (path, swapped) in links.items():
                pharaoh_result = count_given_links(
                    bitexts[index], index, path, config, sentence_filter, swapped=swapped
                )
                total = total.merge(pharaoh_result)
            sentence_index.add_counted(codes, total.sentence_hashes)
            evidence.add_bitexts(codes, total.counts)
            skipped.append(build_skipped_table(total.skipped, bitexts))
            line_counts["-".join(codes)] = total.line_count
        for dictionary in dictionaries:
            evidence.add_dictionary(codes, dictionary, words_only=words_only)
    return EvidenceResult(evidence, concatenate_tables(skipped).reset_index(drop=True), line_counts)


def _collect_compounds(
    corpora: Mapping[LanguageCodePair, PairCorpus], language: Language
) -> tuple[str, ...]:
    """Return the dictionaries' headwords, unless spaces delimit the words of `language`."""
    if language.spaces == "words":
        return ()
    headwords = {
        entry.headword
        for corpus in corpora.values()
        for dictionary in corpus.dictionaries
        if dictionary.language == language.code
        for entry in dictionary.entries
    }
    return tuple(sorted(headwords))
