"""Provenance of outputs: manifests, source records and atomic saving."""
