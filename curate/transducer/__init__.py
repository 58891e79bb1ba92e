"""A sliding-window neural string transducer, used by the learned G2P and by the MLP model."""
