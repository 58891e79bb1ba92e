"""Matching the words of a recipient to the words of one donor language, by meaning and form."""
