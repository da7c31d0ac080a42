"""A page as Markdown for agents: its twin."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

import msgspec

from sitefold._formats.markdown_links import rewrite_links
from sitefold._formats.signatures import FRONT_MATTER_LINE
from sitefold._model.page import Page
from sitefold._publish.pages.links import PageLinks, is_relative
from sitefold._publish.site import SiteInfo
from sitefold._search.parsed_page import ParsedPage

# JSON is YAML, but for these: YAML refuses them, or reads them as line breaks.
_NOT_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_FRONT_MATTER = re.compile(r'---\nllms_txt: "(?P<index>[^"]*)"\n(?P<rest>(?s:.*?)\n---\n)')


def render_twin(parsed: ParsedPage, site: SiteInfo, links: PageLinks) -> str:
    lines = "\n".join(_front_matter(parsed.page, site))
    front_matter = _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", lines)
    body = parsed.markdown.rewritten(links.in_twin).removesuffix("\n")
    return f"---\n{front_matter}\n---\n\n{body}\n"


def with_absolute_links(markdown: str, url: str) -> str:
    """Make absolute the relative links of a twin or an index that is served at `url`."""

    def absolute(destination: str, _is_image: bool) -> str:
        return urljoin(url, destination) if is_relative(destination) else destination

    if not (front := _FRONT_MATTER.match(markdown)):
        return rewrite_links(markdown, absolute)
    body = rewrite_links(markdown[front.end() :], absolute)
    return f"---\nllms_txt: {_value(urljoin(url, front['index']))}\n{front['rest']}{body}"


def _front_matter(page: Page, site: SiteInfo) -> Iterator[str]:
    # In the front matter, the link to the index stays out of embeddings of the page.
    index = site.href(site.index, page.paths.twin)
    yield f"llms_txt: {_value(index if '/' in index else './' + index)}"
    if site.in_place:
        yield FRONT_MATTER_LINE
    yield f"title: {_value(page.title)}"
    yield f"url: {_value(page.url)}"
    yield f"canonical_url: {_value(page.url)}"
    yield f"description: {_value(page.description)}"
    yield f"breadcrumbs: [{', '.join(map(_value, page.breadcrumbs))}]"
    yield f"word_count: {page.word_count}"
    yield f"last_updated: {_value(page.last_updated)}"
    if page.author:
        yield f"author: {_value(page.author)}"
    if page.published:
        yield f"published: {_value(page.published)}"
    if page.categories:
        yield f"categories: [{', '.join(map(_value, page.categories))}]"
    if page.enrichment.summary:
        yield f"summary: {_value(page.enrichment.summary)}"
    if page.enrichment.faqs:
        yield "faqs:"
        for faq in page.enrichment.faqs:
            yield f"  - q: {_value(faq.q)}\n    a: {_value(faq.a)}"


def _value(text: str) -> str:
    return msgspec.json.encode(text).decode()
