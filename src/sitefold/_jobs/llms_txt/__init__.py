"""An llms.txt that links to the live pages, with no mirror."""
