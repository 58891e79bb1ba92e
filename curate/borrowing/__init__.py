"""Loanword detection and donor attribution."""
