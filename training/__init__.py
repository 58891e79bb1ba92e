"""Models, baselines and evaluation metrics. Installed as `curate.training`."""
