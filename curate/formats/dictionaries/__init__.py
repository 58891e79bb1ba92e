"""The `Dictionary` type and its readers. A word list is a dictionary with fewer fields."""

from curate.formats.dictionaries.dictionary import Dictionary, Entry, Etymon
from curate.formats.dictionaries.glosses import extract_equivalents
from curate.formats.dictionaries.reader import (
    detect_dictionary_format,
    is_word_table,
    list_dictionary_files,
    read_dictionary,
    read_dictionary_source,
    read_translations,
)

__all__ = [
    "Dictionary",
    "Entry",
    "Etymon",
    "detect_dictionary_format",
    "extract_equivalents",
    "is_word_table",
    "list_dictionary_files",
    "read_dictionary",
    "read_dictionary_source",
    "read_translations",
]
