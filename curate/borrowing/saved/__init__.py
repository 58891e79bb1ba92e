"""The saved origin model, which answers queries about listed and unlisted words."""
