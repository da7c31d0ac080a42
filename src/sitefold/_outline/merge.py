"""One table of contents from what every page says about its site."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sitefold._formats.llms_txt import LlmsTxt
from sitefold._model.outline import Outline, OutlineNode, Variant
from sitefold._model.settings import Settings
from sitefold._model.text import one_line, shorten
from sitefold._model.urls import site_of
from sitefold._outline.describe import MAX_CHARACTERS, prose_of
from sitefold._outline.evidence import Evidence, PageFacts, Resolve
from sitefold._outline.folders import own_folder
from sitefold._outline.placement import Placement
from sitefold._outline.sections import arrange

# This many pages decide what the site is called.
_VOTERS = 1000
_OPENING = 40
# What TypeDoc and rustdoc say of any package.
_STOCK_SUMMARY = re.compile(r"Documentation for \S+|API documentation for the Rust \S+ crate\.")
_NAMELESS = frozenset({"", "home", "home page", "index", "welcome", "overview", "introduction"})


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
    site_names: Counter[str] = Counter()
    taglines: Counter[str] = Counter()
    openings: set[str] = set()
    start = next(filter(None, map(resolve, start_urls)), None)
    home: PageFacts | None = None

    def is_front(page: PageFacts) -> bool:
        return own_folder(page.url) == own_folder(start_urls[0])

    for page in pages:
        # A folder with no index.html has no start page, but it may have an index.ja.html.
        if home is None or page.url == start or (start is None and is_front(page) > is_front(home)):
            home = page
        evidence.add(page, is_home=page is home and start in (None, page.url))
        if len(evidence.pages) <= _VOTERS:
            site_names[page.site_name] += 1
            taglines[page.navigation.tagline] += 1
            if page is not home and page.author and page.published:
                openings.add(page.description[:_OPENING])
    if home is None:
        return Outline(one_line(settings.cache.site_name) or site_of(start_urls[0]), "", ())

    evidence.close()
    placement = Placement(evidence, home.url, site_index)
    sections = arrange(
        placement.tree(),
        [OutlineNode(evidence.pages[url].title, url) for url in placement.generated],
        home=home.url,
        rules=settings.outline.sections,
        keep_top_level=site_index is not None and len(site_index.sections) > 1,
    )
    titles = (
        settings.cache.site_name,
        site_index.title if site_index else "",
        site_names.most_common(1)[0][0] or home.site_name,
        "" if home.title.lower() in _NAMELESS else home.title,
        site_of(home.url),
    )
    title = next(filter(None, map(one_line, titles)))
    is_excerpt = placement.is_home_a_feed or home.description[:_OPENING] in openings
    summaries = (
        settings.outline.summary,
        site_index.summary if site_index else "",
        "" if _STOCK_SUMMARY.fullmatch(home.meta_description) else home.meta_description,
        home.navigation.tagline or taglines.most_common(1)[0][0],
        "" if is_excerpt else prose_of(home.description),
        _section_names(title, sections),
    )
    return Outline(title, next(filter(None, map(one_line, summaries))), sections, tuple(variants))


def _section_names(title: str, sections: Sequence[OutlineNode]) -> str:
    """A summary for a site whose start page has no sentence to offer."""
    parts = sections[1:] if len(sections) > 2 else [*sections[0].children[1:], *sections[1:]]
    names = ", ".join(part.title for part in parts[:MAX_CHARACTERS])
    return shorten(f"{title}: {names}." if names else f"{title}.", MAX_CHARACTERS)
