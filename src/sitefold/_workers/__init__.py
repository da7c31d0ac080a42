"""Where CPU-bound work runs: local processes or a cluster."""
