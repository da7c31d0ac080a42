"""A site to a mirror."""
