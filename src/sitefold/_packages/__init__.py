"""Installed Python and npm packages as manuals. None of their code is run."""
