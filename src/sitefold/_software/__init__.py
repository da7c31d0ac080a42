"""What is known of each generator, wiki and shop, as data."""
