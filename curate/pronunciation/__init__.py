"""Conversion between spelling and IPA segments. `pronounce_pairs` applies it to a pair table."""
