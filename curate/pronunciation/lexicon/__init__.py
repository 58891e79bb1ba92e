"""Building pronunciation dictionaries with frequencies."""
