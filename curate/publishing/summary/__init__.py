"""Counts and shares of origins, by semantic field or any other column."""
