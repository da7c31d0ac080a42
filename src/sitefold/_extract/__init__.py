"""Bytes to Document. No I/O."""
