"""Corrections: a reviewer's decisions about pairs, reapplied on every run."""
