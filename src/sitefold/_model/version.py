"""Versions, kept here because reading package metadata or loading the extractor slows a start."""

VERSION = "0.3.0"

EXTRACTOR_VERSION = "3"
"""Raise it with any change to what a page extracts to: stored Documents are keyed by it."""
