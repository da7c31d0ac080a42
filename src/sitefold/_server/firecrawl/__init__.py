"""The routes of Firecrawl's API, as its clients send and read them."""
