"""A book is one URL that holds many pages at "#/" routes: a Docsify site or an OpenAPI file.

The front page has the URL itself and links to the others. Each page is a Snapshot of Markdown, so
later steps treat it like any other response.
"""
