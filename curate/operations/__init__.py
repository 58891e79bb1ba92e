"""One function per command. `curate.api` exports them, and `curate.cli` adds input and output.

A function's signature is the only declaration of its options: their types, defaults, help texts,
bounds and choices. Its body normalises the arguments and calls a stage. Stages are imported in the
body, so that `--help` and one-word queries import neither pandas nor numba.
"""
