"""The sizes past which a page is refused. Each is far above any page meant for reading."""

from turbohtml import Element

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason

MAX_TAGS = 4_000_000
MAX_NESTING = 50_000
MAX_MARKDOWN_NESTING = 500
MAX_RST_LINE = 10_000
MAX_RST_PARAGRAPH = 50_000
MAX_SOURCE_NESTING = 50
MAX_INCLUDED_CHARACTERS = 100_000_000
MAX_TEMPLATE_STEPS = 300_000
MAX_API_CHARACTERS = 200_000_000
MAX_API_FILES = 10_000
MAX_LINKS = 200_000
MAX_TABLE_CELLS = 2_000_000
_MAX_GROWTH = 20
_MIN_ALLOWANCE = 1_000_000

# Like a browser, the parser keeps what lies deeper than 512 levels but stops nesting it.
_AT_DEEPEST_LEVEL = "count(" + "/".join(["*"] * 508) + "//*)"


def enforce(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ExtractionError(
            f"the page has more than {limit:,} {what}: split it, or exclude it from the build",
            Reason.TOO_LARGE,
        )


def copy_allowance(page_size: int) -> int:
    """The most characters that a page may expand to by repeating a text, such as a base URL."""
    return _MIN_ALLOWANCE + _MAX_GROWTH * page_size


def check_tree(root: Element, tags: int) -> None:
    """A page with too few `tags` to pass a limit is not searched."""
    if tags > MAX_LINKS:
        enforce(len(root.select("a[href], area[href]")), MAX_LINKS, "links")
    if tags > MAX_NESTING and isinstance(count := root.xpath(_AT_DEEPEST_LEVEL), float):
        enforce(int(count), MAX_NESTING, "levels of nested elements")
