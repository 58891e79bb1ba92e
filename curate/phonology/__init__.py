"""IPA segments, phonological features, language definitions and sound-change models."""
