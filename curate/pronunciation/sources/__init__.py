"""Grapheme-to-phoneme backends, one per module."""
