"""Exported data sets and the HTML report."""
