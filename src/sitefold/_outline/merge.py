"""One table of contents from what every page says about its site."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sitefold._formats.llms_txt import LlmsTxt
from sitefold._model.outline import Outline, Variant
from sitefold._model.settings import Settings
from sitefold._model.text import one_line
from sitefold._model.urls import site_of
from sitefold._outline.describe import prose_of
from sitefold._outline.evidence import SAMPLE_PAGES, Evidence, PageFacts, Resolve
from sitefold._outline.folders import own_folder
from sitefold._outline.names import is_generic, shared_name, title_parts, without_tagline
from sitefold._outline.openings import on_topic, says_more
from sitefold._outline.placement import Placement
from sitefold._outline.sections import arrange

# The share of the pages that must declare a name, or have it at one end of their <title>.
DECLARED_SHARE = 0.3
TITLE_SHARE = 0.6
_OPENING = 40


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
    index = site_index or LlmsTxt(None, "", "", ())
    name = one_line(settings.cache.site_name) or one_line(index.title) or found
    placement = Placement(evidence, home.url, found, site_index)
    sections = arrange(*placement.tree(), home=home.url, rules=settings.outline.sections)
    samples.pop(home.url, None)
    prose = prose_of(home.description)
    # A list of posts opens with the words of the newest.
    is_teaser = placement.is_home_a_feed or any(
        other.is_post and other.prose[:_OPENING] == prose[:_OPENING] for other in samples.values()
    )
    definition = re.compile(rf"(?:The )?{re.escape(found)} (?:is|are) (?:an?|the) ", re.IGNORECASE)
    offers = (
        home.meta_description,
        home.navigation.tagline,
        shared_name(([other.tagline] for other in samples.values()), DECLARED_SHARE),
        tagline,
        "" if is_teaser else prose,
        *(other.prose for other in samples.values() if definition.match(other.prose)),
    )
    telling = next((text for text in map(on_topic, offers) if says_more(text, found)), "")
    summary = one_line(settings.outline.summary) or one_line(index.summary) or one_line(telling)
    return Outline(name, summary or f"The pages of {name}.", sections, tuple(variants))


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
