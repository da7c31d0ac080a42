"""The reading view: a page as HTML for people, made from its Markdown alone."""

import re
from collections.abc import Iterator

import msgspec

from sitefold._model.page import Page
from sitefold._publish.pages.body import Body, Section
from sitefold._publish.pages.markup import fragment
from sitefold._publish.reading_order import Neighbours, Stop
from sitefold._publish.site import SiteInfo, relative_href
from sitefold._publish.templating import render_frame

LONG_PAGE_CHARACTERS = 3000
FEWEST_SECTIONS = 3
MOST_SUBSECTIONS = 80
MOST_WORDS_AROUND_A_FORM = 80

_SEARCH_PAGE = re.compile(r"(?:^|/)(?:search|suche|recherche|buscar)(?:/index)?\.html$", re.I)

# Languages written from right to left, for pages that name a language but no direction.
_RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "iw", "ps", "sd", "ug", "ur", "yi"})


def render_view(page: Page, body: Body, around: Neighbours, site: SiteInfo) -> str:
    def href(stop: Stop) -> str:
        path = relative_href(stop.view or site.contents_path, page.paths.view)
        return path if stop.view else path + fragment(stop.anchor)

    language = page.language or site.language
    crumbs = page.breadcrumbs or tuple(stop.title for stop in around.trail)
    return render_frame(
        "view.html",
        "copy.js",
        page=page,
        site=site,
        root="../" * page.paths.view.count("/"),
        twin=relative_href(page.paths.twin, page.paths.view),
        language=language,
        direction=_direction(page.direction, language),
        structured_data=[script_json(thing) for thing in _structured_data(page, crumbs, site)],
        body=body.html,
        sections=_listed(body.sections) if len(page.markdown) >= LONG_PAGE_CHARACTERS else [],
        around=around,
        up=around.trail[-1] if around.trail else Stop("Contents", "", page.paths.view),
        is_search_page=_is_search_page(page),
        href=href,
        fragment=fragment,
    )


def script_json(thing: dict[str, object]) -> str:
    """A schema.org thing as JSON that cannot end the <script> that holds it."""
    data = msgspec.json.encode({"@context": "https://schema.org", **thing})
    return data.decode().replace("<", r"\u003c")


def _is_search_page(page: Page) -> bool:
    """The source's search needs its script, so the view offers the mirror's search instead."""
    is_short = page.word_count <= MOST_WORDS_AROUND_A_FORM
    return is_short and _SEARCH_PAGE.search(page.paths.view) is not None


def _listed(sections: list[Section]) -> list[Section]:
    """The two highest levels under the title, as 1 and 2; only the first if there are very many."""
    levels = sorted({section.level for section in sections[1:]})[:2]
    listed = [
        section._replace(level=levels.index(section.level) + 1)
        for section in sections[1:]
        if section.level in levels and section.title
    ]
    upper = [section for section in listed if section.level == 1]
    if len(listed) - len(upper) > MOST_SUBSECTIONS and len(upper) >= FEWEST_SECTIONS:
        return upper
    return listed if len(listed) >= FEWEST_SECTIONS else []


def _direction(declared: str, language: str) -> str:
    if declared in ("ltr", "rtl"):
        return declared
    if not language:
        return "auto"
    return "rtl" if language.lower().partition("-")[0] in _RIGHT_TO_LEFT else "ltr"


def _structured_data(
    page: Page, crumbs: tuple[str, ...], site: SiteInfo
) -> Iterator[dict[str, object]]:
    web_page: dict[str, object] = {
        "@type": "WebPage",
        "name": page.title,
        "url": page.url,
        "description": page.description,
        "abstract": page.enrichment.summary,
        "inLanguage": page.language,
        "dateModified": page.last_updated,
        "isPartOf": {"@type": "WebSite", "name": site.name, "url": site.source_url},
    }
    yield {key: value for key, value in web_page.items() if value}
    trail: list[dict[str, object]] = [
        {"@type": "ListItem", "position": position, "name": name}
        for position, name in enumerate((*crumbs, page.title), 1)
    ]
    trail[-1]["item"] = page.url
    yield {"@type": "BreadcrumbList", "itemListElement": trail}
    if page.enrichment.faqs:
        questions = [
            {
                "@type": "Question",
                "name": faq.q,
                "acceptedAnswer": {"@type": "Answer", "text": faq.a},
            }
            for faq in page.enrichment.faqs
        ]
        yield {"@type": "FAQPage", "mainEntity": questions}
