"""Pages to the contents of a mirror's files."""
