"""The searchable index of a lexicon: a pronunciation trie, spellings and glosses."""
