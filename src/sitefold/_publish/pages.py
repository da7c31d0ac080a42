"""All that is published of one page. It depends on the page, the site and `locate` alone."""

from sitefold._publish.corpus import corpus_line, read_corpus_line
from sitefold._publish.twin import full_text_entry, render_twin
from sitefold._publish.view import render_view

__all__ = ["corpus_line", "full_text_entry", "read_corpus_line", "render_twin", "render_view"]
