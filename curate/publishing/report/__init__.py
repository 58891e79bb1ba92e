"""A single-page HTML report on a data set and its models, and its plots as SVG or PDF."""
