"""HTML to a Document: read the page, choose its content, normalise it, and write it."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import msgpack
from turbohtml import Element

from sitefold._extract.choose.choice import Content, Select, choose_content
from sitefold._extract.choose.problems import find_problem
from sitefold._extract.choose.selector import select_content
from sitefold._extract.choose.sketch import text_key
from sitefold._extract.read import invisible
from sitefold._extract.read.embeds import embedded_files
from sitefold._extract.read.headline import title_candidates
from sitefold._extract.read.links import PageLinks, read_links
from sitefold._extract.read.masthead import read_masthead
from sitefold._extract.read.metadata import language_tag, read_metadata
from sitefold._extract.read.naming import Candidates, open_with_title
from sitefold._extract.read.navigation import read_navigation
from sitefold._extract.read.page import parse_page
from sitefold._extract.tree import make, strings
from sitefold._extract.write.inventory import lead_of, take_inventory
from sitefold._extract.write.locate import placed_markdown
from sitefold._extract.write.plain import text_tree
from sitefold._extract.write.serialise import count_words, to_text
from sitefold._model.document import (
    Document,
    Dropped,
    ExtractOptions,
    InternalDocument,
    WarningCode,
)
from sitefold._model.navigation import Navigation
from sitefold._model.snapshot import Snapshot
from sitefold._model.template import NO_TEMPLATE, Template

# A page with fewer words is only a viewer, and counts as a redirect to its file.
_WORDS_AROUND_A_FRAME = 15
_LONGEST_EXCERPT = 200
_MOST_PASSAGES_COMPARED = 200
_FEWEST_MISSED_WORDS = 50


def read_html(page: Snapshot, options: ExtractOptions) -> Document:
    document = extract_html(
        page.body, page.url or None, options, page.content_type, has_routes=page.is_rendered
    )
    if not document.language and (sent := page.headers.get("content-language")):
        return replace(document, language=language_tag(sent))
    return document


def extract_html(
    html: str | bytes,
    url: str | None,
    options: ExtractOptions,
    content_type: str = "",
    *,
    select: Select = select_content,
    has_routes: bool = False,
) -> Document:
    """A problem such as an empty app shell is a warning. Only input past a limit is an error."""
    page = parse_page(html, url, content_type)
    head = page.head
    head.addresses.has_routes = has_routes
    masthead = read_masthead(page)
    # When a build applies a template, it has the page's links and navigation already.
    is_first_reading = options.for_build and options.template == NO_TEMPLATE
    links, navigation = PageLinks(), Navigation()
    if is_first_reading:
        links = read_links(page.root, head)
        navigation = read_navigation(
            page.root,
            head.addresses.page_at,
            masthead.tagline,
            has_routes=has_routes,
            switches_only=options.streaming,
        )
    refresh = head.refresh()
    embedded = embedded_files(page.root, head.addresses)
    is_frame = len(embedded) == 1 and not page.root.select_one("a[href]")
    candidates = title_candidates(page, masthead, options.template.shared_title)
    title = candidates.likeliest()
    metadata = read_metadata(page, title)
    ignored = tuple(part.to_text() for part in page.ignored)

    content = choose_content(page, title, options, select)
    root = content.root
    problem = find_problem(page.source, page.title or title.text, root)
    name = _open_with_title(content, candidates)
    lead = lead_of(root)
    method = content.method
    if options.extractor == "text":
        root, method = _as_plain_text(root), "text"
    inventory = take_inventory(root)
    text = to_text(root)
    unseen, unseen_key = _unseen_prose(content, text, options.template)
    markdown, places = placed_markdown(root, inventory)
    words = count_words(text)
    if is_frame and words < _WORDS_AROUND_A_FRAME:
        refresh = refresh or embedded[0]
    sketch = content.sketch if is_first_reading and not problem else None
    return InternalDocument(
        markdown=markdown,
        title=name,
        text="" if options.for_build else text,
        links=() if options.for_build else tuple(dict.fromkeys(strings(root, ".//a/@href"))),
        warnings=tuple(_warnings(content, problem, unseen, words)),
        url=head.addresses.page,
        description=metadata.description,
        author=metadata.author,
        published=metadata.published,
        modified=metadata.modified,
        categories=metadata.categories,
        language=metadata.language,
        direction=metadata.direction,
        site_name=title.site_name,
        breadcrumbs=metadata.breadcrumbs,
        headings=tuple(heading for _, heading in inventory.headings),
        definitions=tuple(definition for _, definition in inventory.definitions),
        places=places,
        lead=lead,
        word_count=words,
        quality=0.0 if problem else content.selection.quality,
        extractor=method,
        canonical=head.link("canonical"),
        markdown_alternate=head.link("alternate", "text/markdown", "text/x-markdown"),
        described_by=head.link("describedby"),
        refresh=refresh,
        noindex=head.forbids("noindex", options.agent),
        nofollow=head.forbids("nofollow", options.agent),
        outlinks=tuple(dict.fromkeys(links.urls + embedded)),
        link_notes=links.placed(content.root, is_marked=content.method == "marked"),
        feeds=head.feeds(),
        navigation=navigation,
        sketch=msgpack.encode(sketch._replace(title=name, hidden=unseen_key)) if sketch else b"",
        ignored=ignored,
        dropped=_dropped(content, explain=options.explain),
    )


def _unseen_prose(content: Content, shown: str, template: Template) -> tuple[list[str], int]:
    """The hidden passages to warn of, and their hash. Copies and the template's need no warning."""
    passages = [part.text for part in content.hidden if part.is_prose]
    if len(passages) <= _MOST_PASSAGES_COMPARED:
        passages = [passage for passage in passages if passage not in shown]
    key = text_key(" ".join(passages))
    return ([] if key == template.hidden else passages), key


def _open_with_title(content: Content, candidates: Candidates) -> str:
    root, title = content.root, candidates.likeliest()
    if content.method == "full":
        # The whole page keeps its order, and a fragment gains nothing that it did not have.
        h1 = root.select_one("h1")
        if h1 is None and title.text:
            root.insert(0, make("h1", title.text))
        return title.text or (invisible.clean_line(h1.text) if h1 else "")
    is_marked = content.method in ("marked", "selectors", "json-ld")
    return open_with_title(root, candidates, is_marked=is_marked)


def _as_plain_text(root: Element) -> Element:
    h1 = root.select_one("h1")
    opening = [make("h1", h1.extract().text)] if h1 else []
    plain = text_tree(to_text(root))
    for heading in opening:
        plain.insert(0, heading)
    return plain


def _warnings(
    content: Content, problem: str | None, unseen: list[str], shown: int
) -> Iterator[str]:
    if problem:
        yield problem
    else:
        yield from content.selection.warnings
    if words := sum(map(count_words, unseen)):
        yield (
            f"{WarningCode.HIDDEN_TEXT}: dropped text that no control on the page reveals"
            f" (passages: {len(unseen)}, words: {words})"
        )
    if words > max(shown, _FEWEST_MISSED_WORDS):
        yield f"{WarningCode.UNCERTAIN_CONTENT}: most of the text is hidden, so some may be missing"
    if content.had_invisible_text:
        yield invisible.WARNING


def _dropped(content: Content, *, explain: bool) -> tuple[Dropped, ...]:
    if not explain:
        cut = ((why, text[:_LONGEST_EXCERPT]) for why, text in content.selection.dropped)
        return tuple(Dropped(why, invisible.clean_line(text)) for why, text in cut)
    hidden = [Dropped("hidden", part.text) for part in content.hidden]
    parts = [*content.dropped, *hidden, *content.selection.dropped]
    lines = (Dropped(reason, invisible.clean_line(text)) for reason, text in parts)
    return tuple(part for part in lines if part.text)
