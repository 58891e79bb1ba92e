"""Queries on a saved origin model."""
