"""Which part of a page is its content."""
