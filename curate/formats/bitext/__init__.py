"""Readers for parallel text, and tokenisation."""
