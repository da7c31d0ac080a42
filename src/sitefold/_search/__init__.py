"""Chunks, their change feed, and ranking."""
