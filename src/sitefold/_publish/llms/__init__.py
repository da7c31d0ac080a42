"""An outline as llms.txt."""
