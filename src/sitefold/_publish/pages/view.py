"""The reading view: a page as HTML for people, made from its Markdown alone."""

from collections.abc import Iterator

import msgspec

from sitefold._model.page import Locate, Page
from sitefold._publish.pages.body import render_body
from sitefold._publish.pages.links import PageLinks
from sitefold._publish.site import SiteInfo, relative_href, url_path
from sitefold._publish.templating import render
from sitefold._search.sections import with_places

# Languages written from right to left, for pages that name a language but no direction.
_RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "iw", "ps", "sd", "ug", "ur", "yi"})


def render_view(page: Page, site: SiteInfo, locate: Locate) -> str:
    body = render_body(with_places(page), PageLinks(page.paths, site, locate).in_view)
    return render(
        "view.html",
        page=page,
        site=site,
        root="../" * page.paths.view.count("/"),
        contents=url_path(site.contents_path),
        twin=relative_href(page.paths.twin, page.paths.view),
        direction=_direction(page),
        structured_data=[script_json(thing) for thing in _structured_data(page, site)],
        body=body.html,
    )


def script_json(thing: dict[str, object]) -> str:
    """A schema.org thing as JSON that cannot end the <script> that holds it."""
    data = msgspec.json.encode({"@context": "https://schema.org", **thing})
    return data.decode().replace("<", r"\u003c")


def _direction(page: Page) -> str:
    if page.direction in ("ltr", "rtl"):
        return page.direction
    if not page.language:
        return "auto"
    return "rtl" if page.language.lower().partition("-")[0] in _RIGHT_TO_LEFT else "ltr"


def _structured_data(page: Page, site: SiteInfo) -> Iterator[dict[str, object]]:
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
        for position, name in enumerate((*page.breadcrumbs, page.title), 1)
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
