"""The user's library of manuals."""
