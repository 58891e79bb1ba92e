"""The public interface for reading dictionaries. See docs/reference/dictionaries.md."""

from curate.formats.dictionaries import Dictionary, Entry, Etymon, read_dictionary

__all__ = ["Dictionary", "Entry", "Etymon", "read_dictionary"]
