"""Generating a recipe for any language or pair from the public data that is available for it."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jinja2

from curate.borrowing.donor_sources import FETCHED_GLOSS_LANGUAGE, find_available_sources
from curate.borrowing.origin.contacts import get_contacts, load_contacts
from curate.core.atomic import stage_output
from curate.core.progress import log
from curate.datasets.fetch.fetcher import fetch, find_language_file
from curate.datasets.fetch.registry import RegistryEntry, load_registry
from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.errors import DataError
from curate.formats.tables.reader import read_table
from curate.phonology.languages import Language, LanguagePair
from curate.phonology.languages.names import get_language_name

# The language of the fetched dictionaries' glosses, and of most parallel text.
_PIVOT_LANGUAGE = FETCHED_GLOSS_LANGUAGE
_MIN_LOANS_PER_PAIR_TABLE = 20


class _PublicData(NamedTuple):
    """Recipe-relative paths: corpus directories, and files by language code."""

    corpora: list[str]
    dictionaries: dict[str, str]
    lexicons: dict[str, str]
    languages_with_text: set[str]


def generate_pair_recipe(pair: LanguagePair, workdir: Path) -> Path:
    """Fetch the available data for `pair`, write a recipe to `processed/PAIR`, return its path."""
    codes = [language.code for language in pair]
    rivals = [code for code in _list_contacts(pair.recipient.code) if code not in codes]
    data = _fetch_public_data(list(pair), rivals, workdir)
    for code in codes:
        if not (
            code in data.languages_with_text or code in data.dictionaries or code == _PIVOT_LANGUAGE
        ):
            raise DataError(
                f"no public text or dictionary is available for {get_language_name(code)}. Pass "
                "your own data to `curate mine-bitext` or `curate detect`"
            )
        if code not in data.languages_with_text:
            log.warning("No parallel text is available for %s", get_language_name(code))
    dictionaries = {code: file for code, file in data.dictionaries.items() if code in codes}
    donor_dictionaries = {code: dictionaries[code] for code in codes[:1] if code in dictionaries}
    return _write_recipe(
        "general.toml.j2",
        workdir / "processed" / str(pair) / f"{pair}.toml",
        pair=pair,
        donor_name=get_language_name(pair.donor.code),
        recipient_name=get_language_name(pair.recipient.code),
        pivot="" if _PIVOT_LANGUAGE in codes else _PIVOT_LANGUAGE,
        corpora=data.corpora,
        dictionaries=dictionaries,
        other_donors=list(find_available_sources(rivals, workdir)),
        lexicons=data.lexicons,
        searched=donor_dictionaries | data.lexicons,
    )


def generate_language_recipes(language: Language, workdir: Path) -> Iterator[Path]:
    """Yield a recipe that estimates the origins, and after it has run, the complete recipe.

    The later steps depend on which donors the origin table has.
    """
    code, name = language.code, get_language_name(language.code)
    data = _fetch_public_data(
        [language], _list_contacts(code), workdir, needs_pivot=code == _PIVOT_LANGUAGE
    )
    if code not in data.dictionaries:
        raise DataError(
            f"no public dictionary is available for {name}. Pass your own word list to "
            f"`curate detect LIST --language {code}`"
        )
    directory = workdir / "processed" / code
    write = partial(
        _write_recipe,
        "language.toml.j2",
        directory / f"{code}.toml",
        code=code,
        name=name,
        dictionary=data.dictionaries[code],
        corpora=data.corpora,
        lexicons=data.lexicons,
    )
    yield write(donors=None)
    table = read_table(directory / "origins.tsv", ["loan_probability", "donor_lang", "donor"])
    is_loan = table["loan_probability"].replace("", "0").astype(float) >= LOAN_THRESHOLD
    loans = table[is_loan & (table["donor_lang"] != "")]
    counts = loans.drop_duplicates(["word", "donor_lang"])["donor_lang"].value_counts()
    yield write(donors=counts.index[counts >= _MIN_LOANS_PER_PAIR_TABLE].tolist())


def _list_contacts(code: str) -> list[str]:
    return list(get_contacts(load_contacts(), code).donors)


def _fetch_public_data(
    languages: list[Language], donor_codes: list[str], workdir: Path, *, needs_pivot: bool = False
) -> _PublicData:
    """Fetch text and dictionaries of `languages`, and dictionaries of `donor_codes`.

    The pivot's words mean themselves, so its dictionary is fetched only if `needs_pivot`.
    """
    raw_directory, entries = workdir / "raw", load_registry()
    codes = [language.code for language in languages]
    text_codes = list(dict.fromkeys([*codes, _PIVOT_LANGUAGE]))
    bitext_names = [
        name
        for name, entry in entries.items()
        if entry.group == "bitext" and len(set(text_codes).intersection(entry.languages)) > 1
    ]
    languages_by_dataset = dict.fromkeys(bitext_names, text_codes)
    # Today's Wiktionary is preferred where it is in raw/, but is too large to fetch by default.
    current = _find_fetched_files(
        "wiktextract", entries, {"wiktextract": [*codes, *donor_codes]}, raw_directory
    )
    languages_by_dataset["wiktionary"] = [
        code
        for code in (*codes, *donor_codes)
        if code not in current and (needs_pivot or code != _PIVOT_LANGUAGE)
    ]
    languages_by_dataset["wikipron"] = [
        language.code for language in languages if language.pronunciation == "lexicon"
    ]
    languages_by_dataset = {name: tags for name, tags in languages_by_dataset.items() if tags}
    fetch(
        {name: entries[name] for name in languages_by_dataset},
        raw_directory,
        None,
        languages_by_dataset,
        partial=True,
    )
    files = {
        name: _find_fetched_files(name, entries, languages_by_dataset, raw_directory)
        for name in (*bitext_names, "wiktionary", "wikipron")
    }
    corpora = [name for name in bitext_names if len(files[name]) > 1]
    if not needs_pivot:
        current.pop(_PIVOT_LANGUAGE, None)
    return _PublicData(
        [f"raw/{name}" for name in corpora],
        files["wiktionary"] | current,
        files["wikipron"],
        {code for name in corpora for code in files[name]},
    )


def _write_recipe(template: str, path: Path, **values: object) -> Path:
    with stage_output(path) as staged_path:
        staged_path.write_text(_load_template(template).render(**values), "utf-8", newline="")
    return path


def _find_fetched_files(
    name: str,
    entries: Mapping[str, RegistryEntry],
    languages_by_dataset: Mapping[str, list[str]],
    raw_directory: Path,
) -> dict[str, str]:
    """Return the fetched file of data set `name` by language code, as a recipe-relative path."""
    files = {
        code: find_language_file(raw_directory / name, entries[name], code)
        for code in languages_by_dataset.get(name, ())
    }
    return {code: f"raw/{name}/{file.name}" for code, file in files.items() if file}


def _load_template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["toml"] = _to_toml
    return environment.get_template(name)


def _to_toml(value: list[str] | dict[str, str]) -> str:
    if isinstance(value, list):
        return json.dumps(value)
    return "{ " + ", ".join(f"{key} = {json.dumps(text)}" for key, text in value.items()) + " }"
