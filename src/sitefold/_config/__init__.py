"""Files, variables and flags to Settings."""
