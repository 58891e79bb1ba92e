"""The metrics of the benchmarks, as percentages. No scorer imports curate."""
