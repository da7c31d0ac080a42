"""The release's version, kept here because reading package metadata slows every start."""

VERSION = "0.1.0"
