"""A site's navigation to sections in reading order. No I/O."""
