"""Guarded and polite HTTP, and the browser."""
