"""Word alignment of parallel text: the built-in aligner, reference aligners, and links."""
