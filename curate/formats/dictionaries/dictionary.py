"""The data types that all dictionary readers return. Only the headword is required."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from curate.formats.dictionaries.glosses import Relation, extract_equivalents
from curate.formats.tables.manifest import SourceMetadata

EtymologyType = Literal["borrowed", "inherited", "derived", "unspecified"]


class Etymon(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A word's origin according to a dictionary. `language` is a code, or else a name.

    `borrowed` is a direct loan; `derived` may have passed through other languages.
    """

    language: str
    word: str
    descent: EtymologyType = "borrowed"
    romanisation: str = ""


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A headword in one part of speech. Homographs and repeated rows are separate entries."""

    headword: str
    # noun, verb, adj, adv, name (a proper noun), …, as Wiktextract writes them.
    part_of_speech: str = ""
    # One for each sense, without labels, explanations, examples or cross-references.
    glosses: tuple[str, ...] = ()
    # Inflected forms and other spellings, in the headword's script.
    forms: tuple[str, ...] = ()
    # IPA, one variant each and without slashes. It is not checked or segmented here.
    pronunciations: tuple[str, ...] = ()
    # The headword with vowel or stress marks, and its romanisations.
    marked: str = ""
    romanisations: tuple[str, ...] = ()
    # The target of a cross-reference entry ("plural of …"), whose glosses this entry inherits.
    form_of: str = ""
    relation: Relation = ""
    # Usage labels that all of its senses have, such as "obsolete".
    labels: tuple[str, ...] = ()
    # Read by `gather`. This is the gold label, so matchers must not use it as a feature.
    etymology: tuple[Etymon, ...] = ()
    # As in the file: a count, a relative frequency, or a translation weight.
    frequency: float | None = None
    # Set in files that hold several languages: a code, or else a name.
    language: str = ""
    # The line in its file, or the entry's number where the file has no lines.
    line: int = 0
    # The `romanisations` of a shared article that belong to other homographs.
    romanisations_of_others: tuple[str, ...] = ()

    @property
    def is_name(self) -> bool:
        return self.part_of_speech == "name"


class Dictionary(msgspec.Struct):
    """A dictionary's entries. `language` and `gloss_language` are codes, or empty if unknown."""

    entries: list[Entry]
    source: SourceMetadata
    language: str = ""
    gloss_language: str = ""
    # If true, each gloss is one verbatim translation, and an entry's frequency is its weight.
    is_translation_table: bool = False
    # The line number and error message of each record that could not be parsed.
    skipped: list[tuple[int, str]] = []

    def __repr__(self) -> str:
        languages = "-".join(filter(None, [self.language or "und", self.gloss_language]))
        return f"<Dictionary {languages}: entries={len(self.entries)}, skipped={len(self.skipped)}>"

    def lemmas(self) -> list[Entry]:
        """Return the entries that are not inflections of another entry."""
        return [entry for entry in self.entries if entry.relation != "inflection"]

    def iter_translation_pairs(self) -> Iterator[tuple[Entry, str, float]]:
        """Yield (entry, equivalent in the gloss language, weight) for each translation."""
        for entry in self.entries:
            if self.is_translation_table:
                weight = 1.0 if entry.frequency is None else entry.frequency
                yield from ((entry, gloss, weight) for gloss in entry.glosses)
            else:
                words = [word for gloss in entry.glosses for word in extract_equivalents(gloss)]
                yield from ((entry, word, 1.0) for word in dict.fromkeys(words))

    def get_translations(self) -> dict[str, dict[str, float]]:
        """Return the summed weights as `{headword: {translation: weight}}`."""
        weights_by_headword: dict[str, dict[str, float]] = {}
        for entry, translation, weight in self.iter_translation_pairs():
            weights = weights_by_headword.setdefault(entry.headword, {})
            weights[translation] = weights.get(translation, 0.0) + weight
        return weights_by_headword

    def invert(self) -> "Dictionary":
        """Return a translation table from the gloss language to the headword language."""
        entries = [
            Entry(
                translation,
                entry.part_of_speech,
                glosses=(entry.headword,),
                frequency=weight,
                line=entry.line,
            )
            for entry, translation, weight in self.iter_translation_pairs()
        ]
        return Dictionary(
            entries,
            self.source,
            language=self.gloss_language,
            gloss_language=self.language,
            is_translation_table=True,
            skipped=self.skipped,
        )
