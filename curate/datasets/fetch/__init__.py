"""Download public data sets, pinned by URL and checksum, into raw/."""
