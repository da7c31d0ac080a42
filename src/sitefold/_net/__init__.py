"""HTTP with rate limits and an address guard, and the browser."""
