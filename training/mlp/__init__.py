"""The sliding-window network of Blair & Ingram (1998), with extensions. See docs/guides/mlp.md."""
