"""PDF: from words and rules with their positions, to blocks, to HTML."""
