"""Adaptation: generate and score the loanword candidates of a donor word."""
