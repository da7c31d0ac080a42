"""What can be known of one piece of software."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Software:
    name: str
    generator: str = ""
    """A pattern for its `<meta name=generator>`, in any case."""
    signs: str = ""
    """A selector for markup that gives it away where there is no such tag."""
    content: str = ""
    """A selector for its mark: the element that holds the content and little else."""
    fills: Literal["body", "landmark", ""] = ""
    """What holds only content and controls on any page of it, whatever the theme."""
    controls: str = ""
    """A selector for what goes from inside marked content."""
    site_name: str = ""
    """A selector for the site's name, where the <title> does not give it."""
    no_labels: str = ""
    """A selector for words above a list of links that are no name for a section."""
    categories: str = ""
    """A selector for the names of the page's categories."""
    modified: str = ""
    """A selector for the line that says when the page last changed."""
    widgets: str = ""
    """A selector for what goes from any page."""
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
    """A pattern for the links by which that list goes on."""
    listings: str = ""
    """A selector that matches only on its archives."""
    source_files: str = ""
    """A pattern for the files that pages were made from, which would publish them twice."""
