"""Routes: fragments such as "#/install", each of which names a page inside one response.

Such a page's URL is its address with the route. The route is never sent to a server.
"""

import re
from urllib.parse import quote, unquote

from sitefold._model.urls import normalise_url

_ROUTE = re.compile(r"(?:!/?|/)(?P<page>.*)", re.DOTALL)
# A URL has one "#", so a place on a routed page goes in a parameter. This one is Docsify's.
_PLACE = re.compile(r"(?:[?&]id=(?![^&]*&)(?!\d+$)|#)(.*)", re.DOTALL)
_PAGE_FILE = re.compile(r"(?:(?<=/)index)?\.(?:html?|json|ya?ml)$", re.IGNORECASE)


def split_route(url: str) -> tuple[str, str]:
    """The address, and the route with its "#". The first page, "#/", needs no route."""
    address, _, fragment = split_anchor(url.strip())[0].partition("#")
    return address, fragment and "#" + quote(unquote(fragment), "/!?&=:@+,$~*'()")


def page_url(href: str, base: str | None = None) -> str | None:
    """As `normalise_url`, but a route stays."""
    address, route = split_route(href)
    url = normalise_url(address, base)
    return url and url + route


def split_anchor(destination: str) -> tuple[str, str]:
    """The page that a link leads to, and the place on it as "#name"."""
    address, mark, fragment = destination.partition("#")
    if not fragment.startswith(("/", "!")):
        return address, mark + fragment
    place = _PLACE.search(fragment)
    route, anchor = (fragment[: place.start()], f"#{place[1]}") if place else (fragment, "")
    return (f"{address}#{route}" if route.strip("!/") else address), anchor


def with_anchor(url: str, anchor: str) -> str:
    """A link to a place on a page. `anchor` is percent-encoded and has no "#"."""
    route = url.partition("#")[2]
    return f"{url}{'&id=' if '?' in route else '?id=' if route else '#'}{anchor}"


def route_as_path(url: str) -> str:
    """Where the page would be if its route were a path: docs/install for docs/#/install."""
    address, _, fragment = url.partition("#")
    if not (route := _ROUTE.match(fragment)):
        return address
    path, mark, query = address.partition("?")
    page, _, parameters = route["page"].partition("?")
    query = "&".join(filter(None, (query, parameters)))
    mark = "?" if query else ""
    return f"{_PAGE_FILE.sub('', path).removesuffix('/')}/{page}{mark}{query}"
