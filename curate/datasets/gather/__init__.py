"""Pairs from dictionaries and from users' own lists."""
