"""Office files, EPUB and CSV. A file is first edited ("mended") where anydoc would misread it."""
