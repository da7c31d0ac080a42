"""Configuration for the web servers and hosts of a mirror."""
