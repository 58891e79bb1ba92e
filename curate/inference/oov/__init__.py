"""Translating out-of-vocabulary (OOV) words through their donors."""
