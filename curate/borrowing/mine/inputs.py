"""Group the input files into one corpus for each language pair."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from curate.borrowing.mine.evidence import LanguageCodePair
from curate.errors import DataError, UsageError, format_option
from curate.formats.bitext.corpora import Bitext, find_bitexts, parse_language_codes
from curate.formats.dictionaries import Dictionary, read_dictionary
from curate.phonology.languages import LanguagePair, normalise_code
from curate.pronunciation.resources import LanguageFile, LanguageFiles

# The gloss language if neither the dictionary nor `pivot` specifies it.
UNDETERMINED_CODE = "und"


class PharaohFile(NamedTuple):
    """The user's Pharaoh file for a bitext. `swapped` if its left side is the bitext's right."""

    path: Path
    swapped: bool


class PairCorpus(NamedTuple):
    """The inputs for one language pair. `links` is keyed by the index in `bitexts`."""

    bitexts: list[Bitext]
    dictionaries: list[Dictionary]
    links: dict[int, PharaohFile]


def read_dictionaries(files: Sequence[LanguageFile]) -> dict[LanguageFile, Dictionary]:
    """Read `files`, checking that each dictionary has a language and glosses."""
    dictionaries = {file: read_dictionary(file.path, file.code) for file in files}
    for file, dictionary in dictionaries.items():
        if not dictionary.language:
            raise UsageError(
                f"{file.path}: the headword language is unknown; give it as LANG={file.path.name}"
            )
        if not any(entry.glosses for entry in dictionary.entries):
            raise DataError(
                f"{file.path}: it has no glosses, which are required to match words by meaning. "
                f"For pronunciations, use {format_option('lexicons')}"
            )
    return dictionaries


def choose_pivot(
    requested_pivot: str | None, dictionaries: Iterable[Dictionary], pair: LanguagePair
) -> str | None:
    """Return `requested_pivot`, or else the dictionaries' most frequent third language."""
    pair_codes = {pair.donor.code, pair.recipient.code}
    if requested_pivot:
        return (
            None
            if normalise_code(requested_pivot) in pair_codes
            else normalise_code(requested_pivot)
        )
    languages = Counter(
        code
        for dictionary in dictionaries
        for code in (dictionary.language, dictionary.gloss_language)
        if code not in pair_codes
    )
    unnamed_count = languages.pop("", 0)
    return max(
        languages, key=languages.__getitem__, default=UNDETERMINED_CODE if unnamed_count else None
    )


def find_corpora(
    paths: Sequence[Path],
    texts: LanguageFiles,
    dictionaries: Mapping[LanguageFile, Dictionary],
    links: Sequence[Path],
    pair: LanguagePair,
    pivot: str | None,
    encoding: str,
) -> dict[LanguageCodePair, PairCorpus]:
    """Group the inputs by language pair, with the recipient left and the pivot right."""
    donor, recipient = pair.donor.code, pair.recipient.code
    language_pairs = [(recipient, donor), *([(recipient, pivot), (donor, pivot)] if pivot else [])]
    labelled = _parse_labelled_files(texts)
    bitexts_by_pair = find_bitexts(paths, language_pairs, (donor, recipient), encoding, labelled)
    corpora = {codes: PairCorpus(bitexts_by_pair[codes], [], {}) for codes in language_pairs}
    for file, dictionary in dictionaries.items():
        counterpart_code = recipient if dictionary.language == donor else donor
        languages = dictionary.language, dictionary.gloss_language or pivot or counterpart_code
        matches = [codes for codes in language_pairs if set(codes) == set(languages)]
        if not matches:
            pair_names = ", ".join("-".join(codes) for codes in language_pairs)
            raise DataError(f"{file.path}: it is for {'-'.join(languages)}, not for {pair_names}")
        corpora[matches[0]].dictionaries.append(dictionary)
    for path in links:
        _attach_links(path, corpora, (donor, recipient))

    has_direct_corpus, *has_pivot_corpora = (
        bool(corpus.bitexts or corpus.dictionaries) for corpus in corpora.values()
    )
    if has_direct_corpus or (has_pivot_corpora and all(has_pivot_corpora)):
        return corpora
    input_paths = [*paths, *(path for _, path in labelled)]
    if not input_paths:
        option = format_option("dictionaries")
        raise UsageError(
            "expected parallel text, or a dictionary of each language: "
            f"{option} {donor}=FILE {option} {recipient}=FILE"
        )
    detail = f"nor for both with {pivot}" if pivot else f"and no {format_option('pivot')} was given"
    raise DataError(
        f"{', '.join(map(str, input_paths))}: there is no parallel text for {pair}, {detail}. "
        f"Files are paired by name, such as news.{donor} with news.{recipient}"
    )


def _parse_labelled_files(texts: LanguageFiles) -> list[LanguageFile]:
    """Parse `texts` without normalising labels, since `sw-en` names two columns."""
    if isinstance(texts, Mapping):
        return [LanguageFile(code, Path(path)) for code, path in texts.items()]
    items = [texts] if isinstance(texts, str | Path) else texts or ()
    files = [
        item if isinstance(item, LanguageFile) else LanguageFile.parse(str(item)) for item in items
    ]
    for code, path in files:
        if not code:
            raise UsageError(
                f"{format_option('texts')} takes LANG=FILE, such as sw=chapter1.txt; got '{path}'"
            )
    return files


def _attach_links(
    path: Path, corpora: dict[LanguageCodePair, PairCorpus], default_codes: LanguageCodePair
) -> None:
    """Attach `path` to its bitext: `news.sw-en.links` is for `news`, with Swahili on the left."""
    parts = path.name.split(".")
    order = next(filter(None, map(parse_language_codes, parts[1:])), list(default_codes))
    matches = [
        (codes, index)
        for codes, corpus in corpora.items()
        for index, bitext in enumerate(corpus.bitexts)
        if set(codes) == set(order)
    ]
    if len(matches) > 1:
        matches = [
            (codes, index)
            for codes, index in matches
            if path.name.startswith(f"{corpora[codes].bitexts[index].name}.")
        ]
    if len(matches) != 1:
        raise UsageError(
            f"{path}: {format_option('links')} must match exactly one bitext; got {len(matches)}. "
            f"Name the file CORPUS.LEFT-RIGHT.links, such as news.{'-'.join(default_codes)}.links"
        )
    ((codes, index),) = matches
    corpora[codes].links[index] = PharaohFile(path, swapped=tuple(order) != codes)
