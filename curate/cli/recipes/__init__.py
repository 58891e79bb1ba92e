"""Recipes: TOML files that list commands to run in order. Ships en-ja and a generic template."""
