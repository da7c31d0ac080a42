"""One page's files: its twin and its view."""
