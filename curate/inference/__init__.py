"""Querying and evaluating trained models."""
