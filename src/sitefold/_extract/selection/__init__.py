"""Finding the content of a page that does not mark it."""
