"""The Markdown that a site offers for its own pages."""
