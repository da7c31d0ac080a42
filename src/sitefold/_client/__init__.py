"""The public facade and the wiring."""
