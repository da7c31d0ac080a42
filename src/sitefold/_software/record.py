"""The record that describes one generator, wiki, forum or shop."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Software:
    name: str
    generator: str = ""
    """A pattern for its `<meta name=generator>`, in any case."""
    signs: str = ""
    """A selector for markup that identifies it without that tag."""
    content: str = ""
    """A selector for its mark: the element that holds the content and little else."""
    fills: Literal["body", "landmark", ""] = ""
    """The element that holds only content and controls, whatever the theme."""
    controls: str = ""
    """Buttons and menus to remove from the content. It runs on every marked page, whatever made
    it, so a bare `#help` would remove a manual's section called Help."""
    site_name: str = ""
    """A selector for the site's name, where the <title> does not give it."""
    no_labels: str = ""
    """A selector for text above a list of links that must not become a section's name."""
    categories: str = ""
    """A selector for the names of the page's categories."""
    modified: str = ""
    """A selector for the line that says when the page last changed."""
    widgets: str = ""
    """A selector for elements to remove from every page, whatever its software."""
    tools: str = ""
    """A pattern for the paths and queries that never hold a page. Manuals have none."""
    tool_pages: str = ""
    """A selector that matches only on its tools' pages, whatever their URLs."""
    tool_link: str = ""
    """A selector for a link to a tool, which gives their namespace in the site's language."""
    sitemap: str = ""
    """Where it keeps a sitemap that robots.txt may not name, from the site's folder."""
    page_list: tuple[tuple[str, str], ...] = ()
    """Patterns and replacements. The first that matches turns a page's URL into its page list's."""
    page_list_parts: str = ""
    """A pattern for the links to further parts of that list."""
    listings: str = ""
    """A selector that matches only on its archives."""
    source_files: str = ""
    """A pattern for the files that pages were made from, which would publish them twice."""
