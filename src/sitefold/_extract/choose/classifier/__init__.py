"""The learned verdict on each block of a page that does not mark its content."""
