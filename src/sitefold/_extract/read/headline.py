"""Candidates for the title, from headings and metadata. Read before the content is chosen."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import chain, islice

from turbohtml import Element

from sitefold._extract.read.masthead import INDEX_FILES, Masthead
from sitefold._extract.read.naming import LONGEST_HEADLINE, Candidate, Candidates, Rank
from sitefold._extract.read.page import ParsedPage
from sitefold._extract.read.structured import line
from sitefold._extract.read.title import (
    Title,
    heading_text,
    likeness,
    name_from_url,
    name_key,
    site_keys,
    split_title,
    title_parts,
)
from sitefold._extract.tree import HEADINGS, IGNORED, attribute, child_elements, make
from sitefold._model.urls import target_of

_UNSEEN = (
    "script, style, svg, button, [hidden], [aria-hidden=true], .sr-only, .visually-hidden,"
    f".screen-reader-text, .headerlink, .mw-editsection, {IGNORED}"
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


def title_candidates(page: ParsedPage, masthead: Masthead, shared_title: str = "") -> Candidates:
    """Also moves a kicker, such as "Opinion", out of the likeliest headline and before it."""
    url = page.head.addresses.page
    h1s = _h1s(page, masthead)
    title, declared = _declared_names(page, masthead.site_name, h1s)
    above = [shared_title, *(text for h1, text in h1s.items() if _is_banner(h1, text, page))]
    shared = site_keys(masthead.site_name, url).union(map(name_key, above))
    shared |= {name_key(title.site_name)} - {name_key(title.text)}
    names = [_without_section(name, above) for name in declared]
    names = [name for name in names if name_key(name) not in shared]
    h1s = {h1: text for h1, text in h1s.items() if name_key(text) not in shared}
    found = [
        *_headlines(page, h1s, names),
        *_names(page, masthead, names),
        *(Candidate(Rank.SHARED, text) for text in (shared_title, title.text) if text),
    ] or [Candidate(Rank.ADDRESS, name_from_url(url))]
    candidates = Candidates(found, title.site_name, shared)
    best = candidates.best()
    if best.element is not None:
        found[found.index(best)] = best._replace(text=_tidied(best.element, names))
    return candidates._replace(site_name=best.text) if best.rank is Rank.HOME else candidates


def _h1s(page: ParsedPage, masthead: Masthead) -> dict[Element, str]:
    """The H1s with their texts, except those that name the site or link to its home page."""
    site_name = masthead.site_name
    site = site_keys(site_name, page.head.addresses.page)
    return {
        h1: text
        for h1 in islice(page.body.root.iter_elements("h1"), _MAX_CANDIDATES)
        if not h1.matches(f"[class*=breadcrumb], [aria-current], {IGNORED}, {IGNORED} *")
        and name_key(text := _seen_text(h1)) not in site
        and not (site_name and text == f"{site_name} {masthead.tagline}")
        and _linked_path(h1, page) not in _HOME
    }


def _declared_names(
    page: ParsedPage, site_name: str, h1s: dict[Element, str]
) -> tuple[Title, list[str]]:
    """The <title> split into page and site, and the page's names from it and the metadata."""
    url = page.head.addresses.page
    declared = [page.head.meta("og:title", "twitter:title"), line(page.data.work.get("headline"))]
    shown = [text for h1, text in h1s.items() if not h1.closest(_MASTHEAD)]
    # mdBook's H1 is the book's name, and the chapter opens with an H2.
    if opening := page.body.first("main > h2:first-child"):
        shown.append(_seen_text(opening))
    # A copy of the <title> proves nothing, unless the site's name is known and is not in it.
    is_bare = page.is_article and name_key(site_name) not in name_key(page.title)
    others = [name for name in declared if name and (name != page.title or is_bare)]
    title = split_title(page.title or next(iter(others), ""), site_name, [*shown, *others], url)
    return title, [title.text, *(_without_site(name, title.site_name, url) for name in others)]


def _is_banner(h1: Element, text: str, page: ParsedPage) -> bool:
    """Whether it is an H1 in the site's header that says "Project" of "Page - Project - Site"."""
    middle = map(name_key, title_parts(page.title)[1:-1])
    return name_key(text) in middle and h1.closest(_MASTHEAD) is not None


def _without_section(name: str, sections: list[str]) -> str:
    last = title_parts(name)[-1]
    if last == name or not any(likeness(last, section) for section in filter(None, sections)):
        return name
    return split_title(name, last, [], None).text


def _headlines(page: ParsedPage, h1s: dict[Element, str], names: list[str]) -> Iterator[Candidate]:
    h1s = {h1: text for h1, text in h1s.items() if len(text) < LONGEST_HEADLINE}
    # A headline often rewords the title. A landing page's slogan has little to do with it.
    least = _LEAST_LIKENESS_OF_SEVERAL if len(h1s) > 1 else 0
    scores = {h1: max((likeness(h1s[h1], name) for name in names), default=0.0) for h1 in h1s}
    if alike := [h1 for h1 in h1s if scores[h1] > least]:
        yield from (Candidate(Rank.RESEMBLES_NAME, h1s[h1], h1, scores[h1]) for h1 in alike)
    elif lesser := _repeating(page, names):
        yield Candidate(Rank.REPEATS_NAME, _seen_text(lesser), lesser)
    elif page.is_article or not names:
        yield from _sole_h1(page, h1s)


def _sole_h1(page: ParsedPage, h1s: dict[Element, str]) -> Iterator[Candidate]:
    own = [h1 for h1 in h1s if not h1.closest(_ELSEWHERE) and not _linked_path(h1, page)]
    if len(own) == 1:
        yield Candidate(Rank.SOLE_H1, h1s[own[0]], own[0])


def _names(page: ParsedPage, masthead: Masthead, names: list[str]) -> Iterator[Candidate]:
    if masthead.is_home and masthead.site_name and page.title.startswith(masthead.site_name):
        yield Candidate(Rank.HOME, masthead.site_name)
    # An article's <title> is worded for search engines, and its other names for readers.
    for name in names[1:] + names[:1] if page.is_article else names:
        yield Candidate(Rank.DECLARED, name)


def _tidied(heading: Element, names: list[str]) -> str:
    _lift_kicker(heading, names)
    text = _seen_text(heading)
    # A two-line headline is often two spans with no space between. The metadata has the space.
    spelt = next((name for name in names if name_key(name) == name_key(text)), "")
    if spelt and len(heading.select("*")) == len(heading.select(":is(span, div):not([id])")) > 1:
        heading.set_text(text := spelt)
    return text


def _without_site(name: str, site_name: str, url: str | None) -> str:
    """Cut the site's name off a name from the metadata, but only if it matches exactly."""
    text = split_title(name, site_name, [], url).text
    cut = name_key(name.replace(text, ""))
    return text if cut in site_keys(site_name, url) else name


def _seen_text(heading: Element) -> str:
    if heading.select_one(_UNSEEN):
        return heading_text(copy(heading).remove(_UNSEEN)) or heading_text(heading)
    return heading_text(heading)


def _linked_path(h1: Element, page: ParsedPage) -> str:
    """The path of the other page that the heading is a link to."""
    link = h1.select_one("a[href]") or h1.closest("a[href]")
    addresses = page.head.addresses
    if link is None or not (url := addresses.resolve(attribute(link, "href"))):
        return ""
    return "" if url in (addresses.page, page.head.link("canonical")) else target_of(url)


def _repeating(page: ParsedPage, names: list[str]) -> Element | None:
    """A lesser heading that says the title word for word, as on Blogger and in most forums."""
    keys = set(map(name_key, names))
    for heading in chain.from_iterable(page.body.select(s)[:_MAX_CANDIDATES] for s in _LESSER):
        text = heading.text
        is_same = len(text) < LONGEST_HEADLINE and name_key(text) in keys
        if is_same and not heading.closest(_ELSEWHERE):
            return heading
    return None


def _lift_kicker(heading: Element, names: list[str]) -> None:
    holder = heading
    while len(parts := child_elements(holder)) == 1 and parts[0].text == holder.text.strip():
        holder = parts[0]
    keys, whole = set(map(name_key, names)), name_key(holder.text)
    for part in dict.fromkeys(parts[:1] + parts[-1:]):
        if _is_kicker(part, whole, keys):
            heading.insert_before(make("p", heading_text(part.extract())))
            return


def _is_kicker(part: Element, whole: str, names: set[str]) -> bool:
    """Its class says so, or the headline without it is the page's declared name."""
    key = name_key(part.text)
    rest = whole.removeprefix(key) if whole.startswith(key) else whole.removesuffix(key)
    if rest == whole or part.matches(_UNSEEN) or part.select_one(HEADINGS):
        return False
    if rest in names and whole not in names and part.tag in ("span", "div", "small", "p"):
        return len(key) < 2 * len(rest)
    is_named = _KICKER.search(attribute(part, "class")) is not None
    return is_named and len(key) < len(rest) and (rest in names or whole not in names)
