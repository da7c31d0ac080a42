"""What a page says and shows, read before its tree is changed."""
