"""A site: scope, frontier, phases and resuming."""
