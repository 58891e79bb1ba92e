"""Split a pair table into train, dev and test without leakage between related words."""
