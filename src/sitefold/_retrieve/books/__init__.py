"""Books: responses that stand for several pages, each of which has a route.

The front page has the response's own URL and leads to the others as ordinary links do. Each page
is a Snapshot of Markdown, so all that follows treats it as any other.
"""
