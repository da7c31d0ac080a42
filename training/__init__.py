"""Rebuilds the block classifier that ships in the package."""
