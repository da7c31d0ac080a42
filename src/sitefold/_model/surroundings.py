"""What a folder, a sidebar or an API's description says about one of its pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from sitefold._model.document import Crumb
from sitefold._model.navigation import Menu, MenuItem, MenuKind


class Reference(NamedTuple):
    title: str
    url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Surroundings:
    """Part of the page's Snapshot, so that its Document depends on the Snapshot alone."""

    site_name: str = ""
    description: str = ""
    signature: str = ""
    """An operation's method and path, with which its description starts."""
    label: str = ""
    """The page's name in the table of contents, used if it has no title."""
    breadcrumbs: tuple[Crumb, ...] = ()
    contents: Menu | None = None
    pages: tuple[str, ...] = ()
    """The other pages inside the same response."""
    references: dict[str, tuple[Reference, ...]] = field(default_factory=dict)
    """Where each label, document name or pattern that the page mentions leads."""
    included: dict[str, str] = field(default_factory=dict)
    """The text of each file that the page includes, by the name that the page gives it."""
    unread: tuple[str, ...] = ()
    """The files that the page needs and that could not be read."""
    generator: str = ""
    """For a file of a folder, the name of its record in `_software.generators`."""
    plugins: tuple[str, ...] = ()
    """The plugins in its project's config."""
    variables: dict[str, Any] = field(default_factory=dict)
    """The settings and data that its templates mention."""
    links: dict[str, str] = field(default_factory=dict)
    """The targets of links that only the generator can resolve."""
    docstrings: dict[str, str] = field(default_factory=dict)
    """The Markdown of each object in an autodoc directive, by the directive's name for it."""


# The outline trusts a menu once two pages have it. A copy on every page would be quadratic.
_PAGES_WITH_MENU = 4


class Contents:
    """A table of contents, which gives each of its pages a label and breadcrumbs."""

    def __init__(self, items: Sequence[MenuItem], site_name: str = "") -> None:
        self._site_name = site_name
        self._menu = Menu.of(MenuKind.SIDEBAR, items) if items else None
        self._places: dict[str, tuple[str, tuple[Crumb, ...]]] = {}
        self._enter(items, ())
        self._with_menu = set(islice(self._places, _PAGES_WITH_MENU))

    def _enter(self, items: Sequence[MenuItem], trail: tuple[Crumb, ...]) -> None:
        for item in items:
            if item.url:
                self._places.setdefault(item.url, (item.label, trail))
            self._enter(item.children, (*trail, Crumb(item.label, item.url)))

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(self._places)

    def around(self, url: str) -> Surroundings:
        label, trail = self._places.get(url, ("", ()))
        return Surroundings(
            site_name=self._site_name,
            label=label,
            breadcrumbs=trail,
            contents=self._menu if url in self._with_menu else None,
        )
