"""Auxiliary inputs of a command (lexicons, corrections, translations), bundled in one object."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias, cast

from curate.errors import UsageError, format_option

if TYPE_CHECKING:
    import pandas as pd

    from curate.phonology.languages import Language, LanguagePair
    from curate.pronunciation.pronouncer import Pronouncer, PronouncerFactory

_LANGUAGE_FILE_PATTERN = re.compile(r"([A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*)=(.+)", re.DOTALL)


class LanguageFile(NamedTuple):
    """A parsed `LANG=FILE` argument. `code` is empty if the `LANG=` prefix is absent."""

    code: str
    path: Path

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _LANGUAGE_FILE_PATTERN.fullmatch(text)
        code, path = match.groups() if match else ("", text)
        return cls(code, Path(path).expanduser())


LanguageFiles = Mapping[str, str | Path] | Sequence[str | Path | LanguageFile] | str | Path | None
CorrectionsFile: TypeAlias = "str | Path | pd.DataFrame | None"
# Either a mapping word -> translation -> weight, or dictionary files.
TranslationsOrFile = Mapping[str, Mapping[str, float]] | LanguageFiles


def parse_language_files(files: LanguageFiles) -> list[LanguageFile]:
    """Normalise the value of a `[LANG=]FILE` option: a mapping, a sequence or a single path."""
    from curate.phonology.languages import normalise_code

    if isinstance(files, Mapping):
        files = [LanguageFile(code, Path(path)) for code, path in files.items()]
    elif isinstance(files, str | Path):
        files = [files]
    parsed = (
        file if isinstance(file, LanguageFile) else LanguageFile.parse(str(file))
        for file in files or ()
    )
    return [LanguageFile(code and normalise_code(code), path) for code, path in parsed]


class Resources:
    """Auxiliary inputs. `lexicons` maps a language code to a pronunciation dictionary's path."""

    def __init__(
        self,
        lexicons: LanguageFiles = None,
        *,
        corrections: CorrectionsFile = None,
        translations: TranslationsOrFile = None,
    ) -> None:
        self.lexicons: dict[str, Path] = {}
        for code, path in parse_language_files(lexicons):
            if not code:
                raise UsageError(
                    f"{format_option('lexicons')} takes LANG=FILE, such as sw=words.tsv; "
                    f"got '{path}'"
                )
            if code in self.lexicons:
                raise UsageError(
                    f"{format_option('lexicons')} is given twice for '{code}'; merge the two files"
                )
            self.lexicons[code] = path
        self.corrections = Path(corrections) if isinstance(corrections, str) else corrections
        self.translations = translations
        self._pronouncers: dict[str, Pronouncer] = {}

    def list_files(self) -> list[Path]:
        files = [*self.lexicons.values(), *(file.path for file in self.list_translation_files())]
        return [*files, self.corrections] if isinstance(self.corrections, Path) else files

    def list_translation_files(self) -> list[LanguageFile]:
        """Return the dictionary files, or [] if `translations` is a mapping of weights."""
        translations = self.translations
        if isinstance(translations, Mapping) and any(
            isinstance(row, Mapping) for row in translations.values()
        ):
            return []
        return parse_language_files(cast(LanguageFiles, translations))

    def get_pair_lexicons(self, pair: "LanguagePair") -> dict[str, Path]:
        """Return `lexicons`. Raise `UsageError` if one is for a language outside `pair`."""
        for code in self.lexicons:
            if code not in (pair.donor.code, pair.recipient.code):
                raise UsageError(
                    f"{format_option('lexicons')} has a lexicon for '{code}', "
                    f"but the language pair is {pair}"
                )
        return self.lexicons

    def get_pronouncer_factory(self, pair: "LanguagePair") -> "PronouncerFactory":
        """Validate `lexicons` against `pair`, and return `get_pronouncer`."""
        self.get_pair_lexicons(pair)
        return self.get_pronouncer

    def get_pronouncer(self, language: "Language") -> "Pronouncer":
        """Return the cached pronouncer of `language`, which uses its lexicon if there is one."""
        from curate.pronunciation.pronouncer import build_pronouncer

        if language.code not in self._pronouncers:
            lexicon = self.lexicons.get(language.code)
            self._pronouncers[language.code] = build_pronouncer(language, lexicon)
        return self._pronouncers[language.code]
