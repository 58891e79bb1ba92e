"""Constrained decoding of network outputs into well-formed strings."""
