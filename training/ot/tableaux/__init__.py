"""Reading, fitting and rendering of tableaux."""
