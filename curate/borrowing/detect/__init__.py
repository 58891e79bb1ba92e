"""Which words of a list are loans, and from where: the matcher's door for word lists."""
