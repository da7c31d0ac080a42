"""Start URLs to pages: the frontier, scope, URL rules, traps and sitemaps."""
