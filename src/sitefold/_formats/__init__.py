"""The syntax of robots.txt, sitemaps, llms.txt, Markdown and JSON Lines. No I/O."""
