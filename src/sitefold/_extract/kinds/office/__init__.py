"""Office files, EPUB and CSV. What anydoc would drop is mended in the file before it reads it."""
