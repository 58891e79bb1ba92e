"""Presets. Each is a `Learner` that defines GEN, CON and the weight-fitting method."""
