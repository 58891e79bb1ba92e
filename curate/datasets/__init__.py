"""The stages that build a pair table: fetch, gather, align, split, review and provenance."""
