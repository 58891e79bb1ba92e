"""Gather, mine, align and model loanwords. The Python interface is `curate.api`."""

__version__ = "0.3.0"
