"""Builds a site's outline: its name, its summary and its sections."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from sitefold._formats.llms_txt import LlmsTxt
from sitefold._model.outline import Outline, OutlineNode, Variant
from sitefold._model.settings import Settings
from sitefold._model.text import one_line
from sitefold._model.urls import site_of
from sitefold._outline.describe import covers_line, prose_of
from sitefold._outline.evidence import SAMPLE_PAGES, Evidence, PageFacts, Resolve
from sitefold._outline.folders import own_folder
from sitefold._outline.names import (
    is_generic,
    shared_name,
    title_parts,
    unnumbered,
    without_tagline,
)
from sitefold._outline.openings import on_topic, says_more
from sitefold._outline.placement import Placement
from sitefold._outline.sections import PLAIN_HEADINGS, arrange, is_group

# The share of the pages that must declare a name, or have it at one end of their <title>.
DECLARED_SHARE = 0.3
TITLE_SHARE = 0.6
_OPENING = 40
_SECTIONS_NAMED = 6
# What follows the product's name in "Kiln 2.4 Documentation".
_EDITION = re.compile(
    r"(?:[ :–-]+(?:v?\d[\w.]*|version|documentation|docs|manual|reference|api|user|guide))+$", re.I
)


class _Sample(NamedTuple):
    """What one page says of the whole site."""

    name: str
    title_ends: tuple[str, ...]
    tagline: str
    prose: str
    is_post: bool


def build_outline(
    pages: Iterable[PageFacts],
    *,
    start_urls: Sequence[str],
    settings: Settings,
    site_index: LlmsTxt | None,
    resolve: Resolve,
    variants: Iterable[Variant] = (),
) -> Outline:
    """Each of `pages` appears once. `resolve` gives the published page that a URL leads to."""
    evidence = Evidence(resolve)
    samples: dict[str, _Sample] = {}
    start = next(filter(None, map(resolve, start_urls)), None)
    home: PageFacts | None = None

    def rank(page: PageFacts) -> tuple[bool, bool]:
        # A folder with no index.html has no start page, but it may have an index.ja.html.
        return page.url == start, own_folder(page.url) == own_folder(start_urls[0])

    for page in pages:
        if home is None or rank(page) > rank(home):
            home = page
        evidence.add(page, is_home=page is home and start in (None, page.url))
        if len(samples) < SAMPLE_PAGES:
            samples[page.url] = _sample(page)
    if home is None:
        return Outline(one_line(settings.cache.site_name) or site_of(start_urls[0]), "", ())

    evidence.close()
    found, tagline = _site_name(list(samples.values()), home, is_front=any(rank(home)))
    placement = Placement(evidence, home.url, found, site_index)
    sections = arrange(*placement.tree(), home=home.url, rules=settings.outline.sections)
    samples.pop(home.url, None)
    offers = _summaries(home, samples.values(), found, tagline, placement.is_home_a_feed)
    derived = next((text for text in map(on_topic, offers) if says_more(text, found)), "")
    index = site_index or LlmsTxt(None, "", "", ())
    name = _first_of(settings.cache.site_name, index.title, found)
    summary = _first_of(settings.outline.summary, index.summary, derived, _coverage(sections))
    return Outline(name, summary or f"The pages of {name}.", sections, tuple(variants))


def _first_of(*texts: str) -> str:
    return next(filter(None, map(one_line, texts)), "")


def _summaries(
    home: PageFacts, others: Collection[_Sample], name: str, tagline: str, is_feed: bool
) -> Iterator[str]:
    """Candidates for the site's summary, best first."""
    yield from (home.meta_description, home.navigation.tagline)
    yield shared_name(([other.tagline] for other in others), DECLARED_SHARE)
    yield tagline
    prose = prose_of(home.description)
    # A list of posts opens with the words of the newest.
    is_teaser = any(one.is_post and one.prose[:_OPENING] == prose[:_OPENING] for one in others)
    if not (is_feed or is_teaser):
        yield prose
    product = re.escape(_EDITION.sub("", name))
    definition = re.compile(rf"(?:The )?{product} (?:is|are) (?:an?|the) ", re.IGNORECASE)
    yield from (other.prose for other in others if definition.match(other.prose))


def _coverage(sections: Sequence[OutlineNode]) -> str:
    """For a site that never says what it is: the names of its largest sections."""
    named = [node for node in sections if node.title not in PLAIN_HEADINGS and is_group(node)]
    largest = sorted(named, key=lambda node: -sum(1 for _ in node.urls()))[:_SECTIONS_NAMED]
    titles = [unnumbered(node.title) for node in named if node in largest]
    return covers_line(titles) if len(titles) > 1 else ""


def _sample(page: PageFacts) -> _Sample:
    parts = title_parts(page.navigation.title)
    ends = (parts[-1], parts[0]) if len(parts) > 1 else ()
    return _Sample(
        page.site_name,
        ends,
        page.navigation.tagline,
        prose_of(page.description),
        bool(page.author and page.published),
    )


def _site_name(samples: Sequence[_Sample], home: PageFacts, *, is_front: bool) -> tuple[str, str]:
    """The name that the pages share, or else the start page's, and any tagline that it had."""
    names = (
        shared_name(([page.name] for page in samples), DECLARED_SHARE),
        shared_name((page.title_ends for page in samples), TITLE_SHARE) if samples[1:] else "",
        home.site_name,
        home.title if is_front else "",
    )
    specific = (name for name in map(one_line, names) if not is_generic(name))
    return without_tagline(next(specific, site_of(home.url)))
