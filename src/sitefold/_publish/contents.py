"""The outline in full: a contents page for people, and sitemap.md for agents."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence

from sitefold._formats.markdown import escape_inline
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.page import PageEntry
from sitefold._publish.pages.view import script_json
from sitefold._publish.site import SiteInfo, url_path
from sitefold._publish.templating import render, static_file


def contents_page(outline: Outline, entries: Mapping[str, PageEntry], site: SiteInfo) -> str:
    script = static_file("filter.js")
    return render(
        "contents.html",
        outline=outline,
        entries=entries,
        site=site,
        root="",
        contents=url_path(site.contents_path),
        url_path=url_path,
        last_updated=max((entry.last_updated for entry in entries.values()), default=""),
        structured_data=script_json(
            {"@type": "WebSite", "name": site.name, "url": site.source_url}
        ),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def markdown_sitemap(outline: Outline, entries: Mapping[str, PageEntry], site: SiteInfo) -> str:
    def items(nodes: Sequence[OutlineNode], indent: str) -> Iterator[str]:
        for node in nodes:
            label = escape_inline(node.title)
            if node.url is not None:
                label = f"[{label}]({site.href(entries[node.url].paths.twin)})"
            yield f"{indent}- {label}"
            yield from items(node.children, indent + "  ")

    lines = [
        f"# {escape_inline(site.name)}: all pages",
        "",
        f"> In reading order. [llms.txt]({site.href(INDEX_FILE)}) describes each page.",
    ]
    for section in outline.sections:
        lines += "", f"## {escape_inline(section.title)}", ""
        lines += items([section] if section.url else section.children, "")
    return "\n".join(lines) + "\n"
