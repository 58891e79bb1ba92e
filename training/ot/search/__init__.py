"""Search a lexicon for the donors of a loanword."""
