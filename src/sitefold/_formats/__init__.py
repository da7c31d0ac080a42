"""Readers for robots.txt, sitemaps, llms.txt and Markdown. No I/O."""
