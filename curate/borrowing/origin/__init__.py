"""The origin model, in which native formation and every donor language compete for each word."""
