"""Network layers and training."""
