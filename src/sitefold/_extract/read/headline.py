"""The headline that a reader sees, found among the page's headings before content is chosen."""

import re
from copy import copy
from itertools import chain, islice

from turbohtml import Element

from sitefold._extract.read.masthead import INDEX_FILES, Masthead
from sitefold._extract.read.page import ParsedPage
from sitefold._extract.read.structured import line
from sitefold._extract.read.title import (
    Title,
    heading_text,
    likeness,
    name_key,
    site_keys,
    split_title,
)
from sitefold._extract.tree import HEADINGS, attribute, child_elements, make
from sitefold._model.urls import target_of

_UNSEEN = (
    "script, style, svg, button, [hidden], [aria-hidden=true], .sr-only, .visually-hidden,"
    ".screen-reader-text, .headerlink, .mw-editsection"
)
_ELSEWHERE = (
    "dialog, [role=dialog], [class*=breadcrumb]:not(body), nav, aside, footer, noscript, template"
)
_MASTHEAD = ":is(header, [role=banner], #header):not(main *, article *)"
_LESSER = ("h2, h3, h4", "[class*=title], [class*=headline], [class*=subject]")
_KICKER = re.compile(
    r"kicker|eyebrow|overline|topline|dachzeile|(?:pre|sup|super|sub)-?(?:title|head)|label|badge"
    r"|prefix",
    re.IGNORECASE,
)
_HOME = tuple(f"/{name}" for name in INDEX_FILES)
_LEAST_LIKENESS_OF_SEVERAL = 0.25
_MAX_CANDIDATES = 30
_LONGEST_HEADLINE = 300


def read_title(page: ParsedPage, masthead: Masthead) -> Title:
    """The page's name and its site's. A kicker inside the headline moves out in front of it."""
    head, url, site_name = page.head, page.head.addresses.page, masthead.site_name
    declared = [head.meta("og:title", "twitter:title"), line(page.data.work.get("headline"))]
    site = site_keys(site_name, url)
    h1s = {
        h1: text
        for h1 in islice(page.body.root.iter_elements("h1"), _MAX_CANDIDATES)
        if not h1.matches("[class*=breadcrumb], [aria-current]")
        and name_key(text := _seen_text(h1)) not in site
        and not (site_name and text == f"{site_name} {masthead.tagline}")
        and _leads_away(h1, page) not in _HOME
    }
    shown = [text for h1, text in h1s.items() if not h1.closest(_MASTHEAD)]
    # mdBook's H1 is the book's name, and the chapter opens with an H2.
    if opening := page.body.first("main > h2:first-child"):
        shown.append(_seen_text(opening))
    # A copy of the <title> proves nothing, unless the site's name is known and is not in it.
    is_bare = page.is_article and name_key(site_name) not in name_key(page.title)
    others = [name for name in declared if name and (name != page.title or is_bare)]
    title = split_title(page.title or next(iter(others), ""), site_name, [*shown, *others], url)
    names = [title.text, *(_without_site(name, title.site_name, url) for name in others)]
    site |= {name_key(title.site_name)} - {name_key(title.text)}
    names = [name for name in names if name_key(name) not in site]
    h1s = {h1: text for h1, text in h1s.items() if name_key(text) not in site}
    heading = _best_h1(h1s, names) or _repeating(page, names)
    if heading is None and masthead.is_home and site_name and page.title.startswith(site_name):
        return Title(site_name, site_name, is_home=True)
    if heading is None and (page.is_article or not names):
        heading = _sole_h1(h1s, page)
    if heading is None:
        # An article's <title> is worded for search engines, and its other names for readers.
        spare = names[1:] if page.is_article else []
        return title._replace(text=next(iter(spare or names), title.text))
    _lift_kicker(heading, names)
    text = _seen_text(heading)
    # Two lines of a headline are often spans with nothing between them, which a name spells out.
    spelt = next((name for name in names if name_key(name) == name_key(text)), "")
    if spelt and len(heading.select("*")) == len(heading.select(":is(span, div):not([id])")) > 1:
        heading.set_text(text := spelt)
    return Title(text, title.site_name, heading)


def _without_site(name: str, site_name: str, url: str | None) -> str:
    """A declared name seldom ends with the site's, so nothing is cut on a guess."""
    text = split_title(name, site_name, [], url).text
    cut = name_key(name.replace(text, ""))
    return text if cut in site_keys(site_name, url) else name


def _seen_text(heading: Element) -> str:
    if heading.select_one(_UNSEEN):
        return heading_text(copy(heading).remove(_UNSEEN)) or heading_text(heading)
    return heading_text(heading)


def _leads_away(h1: Element, page: ParsedPage) -> str:
    """The path of the other page that the heading is a link to."""
    link = h1.select_one("a[href]") or h1.closest("a[href]")
    addresses = page.head.addresses
    if link is None or not (url := addresses.resolve(attribute(link, "href"))):
        return ""
    return "" if url in (addresses.page, page.head.link("canonical")) else target_of(url)


def _best_h1(h1s: dict[Element, str], names: list[str]) -> Element | None:
    """A headline often rewords the title. A landing page's slogan has little to do with it."""
    scores = {
        h1: max((likeness(text, name) for name in names), default=0.0)
        for h1, text in h1s.items()
        if len(text) < _LONGEST_HEADLINE
    }
    best = max(scores, key=scores.__getitem__, default=None)
    least = _LEAST_LIKENESS_OF_SEVERAL if len(scores) > 1 else 0
    return best if best is not None and scores[best] > least else None


def _repeating(page: ParsedPage, names: list[str]) -> Element | None:
    """A lesser heading that says the title word for word, as on Blogger and in most forums."""
    keys = set(map(name_key, names))
    for heading in chain.from_iterable(page.body.select(s)[:_MAX_CANDIDATES] for s in _LESSER):
        text = heading.text
        is_same = len(text) < _LONGEST_HEADLINE and name_key(text) in keys
        if is_same and not heading.closest(_ELSEWHERE):
            return heading
    return None


def _sole_h1(h1s: dict[Element, str], page: ParsedPage) -> Element | None:
    """An article's only H1 is its headline, whatever it tells search engines."""
    own = [
        h1
        for h1, text in h1s.items()
        if len(text) < _LONGEST_HEADLINE
        and not h1.closest(_ELSEWHERE)
        and not _leads_away(h1, page)
    ]
    return own[0] if len(own) == 1 else None


def _lift_kicker(heading: Element, names: list[str]) -> None:
    holder = heading
    while len(parts := child_elements(holder)) == 1 and parts[0].text == holder.text.strip():
        holder = parts[0]
    keys, whole = set(map(name_key, names)), name_key(holder.text)
    for part in dict.fromkeys(parts[:1] + parts[-1:]):
        key = name_key(part.text)
        if not key or part.matches(_UNSEEN) or part.select_one(HEADINGS):
            continue
        rest = whole.removeprefix(key) if whole.startswith(key) else whole.removesuffix(key)
        is_named = _KICKER.search(attribute(part, "class")) and (rest in keys or whole not in keys)
        is_extra = rest in keys and whole not in keys and part.tag in ("span", "div", "small", "p")
        is_lesser = len(key) < len(rest) * (2 if is_extra else 1)
        if rest != whole and is_lesser and (is_named or is_extra):
            heading.insert_before(make("p", heading_text(part.extract())))
            return
