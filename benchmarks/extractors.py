"""The extractors that the benchmarks compare, and how their Markdown is read back."""

import re
from collections import Counter
from collections.abc import Callable

import cmarkgfm
from cmarkgfm.cmark import Options
from selectolax.lexbor import LexborHTMLParser, LexborNode

Extractor = Callable[[bytes, str], str]
"""Takes a page's bytes and URL; returns its Markdown body, without front matter."""

NAMES = ("sitefold", "trafilatura", "chromerag")
_BLOCKS = "h1,h2,h3,h4,h5,h6,p,div,br,li,dt,dd,td,th,pre,blockquote,section,summary,caption"


def extractor(name: str) -> Extractor:
    """Import a tool and return it set to do the whole job: structure, tables and links."""
    if name == "sitefold":
        import sitefold

        return lambda html, url: sitefold.extract(html, url=url).markdown
    if name == "trafilatura":
        import trafilatura

        return lambda html, url: (
            trafilatura.extract(
                html, url, output_format="markdown", include_links=True, include_images=True
            )
            or ""
        )
    if name == "chromerag":
        from chromerag import ChromeRAG, PipelineConfig
        from trafilatura.utils import decode_file

        tool = ChromeRAG(config=PipelineConfig(include_links=True))
        return lambda html, url: without_front_matter(
            tool.extract(decode_file(html), url=url).markdown
        )
    raise ValueError(f"unknown tool {name!r}: choose from {', '.join(NAMES)}")


def without_front_matter(markdown: str) -> str:
    return re.sub(r"\A---\n.*?\n---\n", "", markdown, flags=re.S)


def rendered(markdown: str) -> LexborNode:
    """The Markdown as GitHub's parser reads it."""
    html = cmarkgfm.markdown_to_html_with_extensions(
        markdown,
        options=Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES,
        extensions=["table", "strikethrough"],
    )
    body = LexborHTMLParser(f"<!doctype html><body>{html}").body
    assert body is not None
    return body


def visible_text(node: LexborNode) -> str:
    """A node's text with its blocks kept apart. Changes the node."""
    node.strip_tags(["script", "style"])
    for block in node.css(_BLOCKS):
        block.insert_before(" ")
        block.insert_after(" ")
    return " ".join(node.text().split())


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def shared_count(found: list[str], wanted: list[str]) -> int:
    return (Counter(found) & Counter(wanted)).total()
