"""Small sites as HTML, and their outlines in a form that a test can spell out."""

import turbohtml

from sitefold._extract.read.navigation import read_navigation
from sitefold._formats.llms_txt import parse_llms_txt
from sitefold._model.settings import Settings
from sitefold._model.urls import normalise_url
from sitefold._outline.evidence import PageFacts
from sitefold._outline.merge import build_outline

ORIGIN = "https://docs.example.com"
PROSE = "<p>" + "Words that make this a page of prose. " * 20 + "</p>"


def navigation(html, path="/"):
    return read_navigation(turbohtml.parse(html), lambda href: normalise_url(href, ORIGIN + path))


def facts(path, title, frame="", content=PROSE, **more):
    html = f"{frame}<main><h1>{title}</h1>{content}</main>"
    return PageFacts(ORIGIN + path, title, navigation=navigation(html, path), **more)


def links(*items):
    """A list from "Label=/path" and ("Label", [children]) or ("Label=/path", [children])."""

    def item(entry):
        text, children = entry if isinstance(entry, tuple) else (entry, ())
        label, _, href = text.partition("=")
        head = f'<a href="{href}">{label}</a>' if href else f"<span>{label}</span>"
        return f"<li>{head}{links(*children) if children else ''}</li>"

    return f"<ul>{''.join(map(item, items))}</ul>"


def outline_of(pages, settings=None, llms_txt=None, start=None):
    urls = {page.url for page in pages}
    outline = build_outline(
        iter(pages),
        start_urls=[ORIGIN + start if start else pages[0].url],
        settings=settings or Settings(),
        site_index=llms_txt and parse_llms_txt(llms_txt, f"{ORIGIN}/llms.txt"),
        resolve=lambda url: url if url in urls else None,
    )
    assert sorted(outline.urls()) == sorted(urls)
    return outline


def shape(nodes):
    """Outline nodes or menu items as "Page, *Label(Child, Child)"."""
    return ", ".join(
        ("" if node.url else "*")
        + (node.label if hasattr(node, "label") else node.title)
        + (f"({shape(node.children)})" if node.children else "")
        for node in nodes
    )


def sections(pages, **options):
    return shape(outline_of(pages, **options).sections)


def site(frame, *names, **more):
    """Pages named after their paths, in the order of a crawl, under a start page."""
    titles = {name: name.strip("/").rpartition("/")[2].title() for name in names}
    return [facts("/", "Home", frame), *(facts(f"/{n}", titles[n], frame, **more) for n in names)]
