"""Frozen records, settings, errors and URL identity."""
