"""The command line: translates arguments, results and errors."""
