"""Readers and writers for tables, dictionaries and parallel text."""
