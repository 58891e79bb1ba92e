"""Optimality Theory: a weighted grammar of borrowing, in both directions."""
