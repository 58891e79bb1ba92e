"""One Frictionless Table Schema per table: the only definition of its columns."""
