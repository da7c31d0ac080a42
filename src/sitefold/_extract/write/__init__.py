"""A normalised tree as Markdown, and what that holds."""
