"""Encoding of words as network inputs."""
