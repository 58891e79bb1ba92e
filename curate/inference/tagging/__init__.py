"""Labelling of the word tokens of running text as native, loan, foreign or name."""
