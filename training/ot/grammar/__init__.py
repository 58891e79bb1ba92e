"""GEN and CON: the events of a derivation, and the constraints that they violate."""
