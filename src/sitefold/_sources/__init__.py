"""Files and folders, as bytes with a type and an address."""
