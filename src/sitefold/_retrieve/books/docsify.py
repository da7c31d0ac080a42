"""The book of a Docsify site: its Markdown and sidebars, found as its script would find them."""

import math
import re
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from sitefold._extract.read.viewers import Docsify
from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.contents_list import read_contents_list
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.markdown import code_block
from sitefold._formats.markdown_links import rewrite_links
from sitefold._model.navigation import MenuItem
from sitefold._model.routes import page_url, split_anchor, split_route, with_anchor
from sitefold._model.surroundings import Contents
from sitefold._model.urls import normalise_url
from sitefold._net.shared_loads import SharedLoads
from sitefold._retrieve.books.book import Files, book_page, no_such_page
from sitefold._retrieve.policy.gate import Answer

_ABSOLUTE = re.compile(r"[a-z][a-z\d+.-]*:|//", re.IGNORECASE)
_OTHER_FILE = re.compile(r"\.(?:html?|pdf|txt|zip|gz|json|ya?ml|csv|png|jpe?g|gif|svg|\w{3}x)$")
_MARKDOWN = (".md", ".markdown")
_MEDIA = re.compile(r":type=(?:iframe|video|audio)|\.(?:html?|mp[34]|ogg)\b")
_HEADING_OPTIONS = re.compile(r" :id=([\w-]+)|\s*\{docsify-ignore(?:-all)?\}(?! -->)")
# Patterns come from the site, so only the usual wildcard is run.
_WILDCARD = re.compile(r"(\(\.\*\)|\.\*)")
_MOST_WILDCARDS = 2
_MOST_EMBEDS = 100


class DocsifyBook:
    def __init__(self, url: str, docsify: Docsify, files: Files) -> None:
        self._url = url
        self._settings = docsify.settings
        self._aliases = docsify.aliases
        self._files = files
        self._base = urljoin(url, (self._settings.get("basePath") or ".").removesuffix("/") + "/")
        self._homepage = self._settings.get("homepage", "README.md")
        self._extension = self._settings.get("ext", ".md")
        self._sidebars: SharedLoads[str, Contents] = SharedLoads()
        self._has_blank_sidebar = False

    async def page(self, route: str) -> Answer:
        url, path = self._url + route, route.lstrip("#!/").partition("?")[0]
        contents = await self._sidebar(path[: path.rfind("/") + 1])
        sources = [await self._files.get(self._file(path))] if route else await self._front_files()
        source, pages = sources[0], []
        texts = dict.fromkeys(answer.reply.text() for answer in sources)
        markdown = "\n\n".join(texts).replace("\r\n", "\n")
        markdown, unread = await self._with_embeds(markdown, source.reply.url)
        if not route and self._has_blank_sidebar:
            unread += ("the sidebar, which is empty",)

        def relink(href: str, is_image: bool) -> str:
            if is_image or _ABSOLUTE.match(href):
                return _joined(self._base if href[:1] == "/" else source.reply.url, href)
            pages.append(link := self._link(path, href))
            return link

        markdown = rewrite_links(markdown, relink)
        if not route and (bar := await self._extra("loadNavbar", "_navbar.md")):
            pages += Contents(read_contents_list(bar.reply.text(), partial(self._locate, ""))).urls
        routed = (page for link in pages if "#" in (page := split_anchor(link)[0]))
        others = tuple(dict.fromkeys(filter(None, map(page_url, (*contents.urls, *routed)))))
        around = replace(contents.around(url), pages=others, unread=unread)
        return book_page(url, markdown, around, source)

    async def _front_files(self) -> list[Answer]:
        """The front page shows the home page and the cover. Without either, the sidebar."""
        home = await self._files.find(self._file(""), is_expected=True)
        files = list(filter(None, (home, await self._extra("coverpage", "_coverpage.md"))))
        if not files and (sidebar := await self._extra("loadSidebar", "_sidebar.md")):
            files.append(sidebar)
        if not files:
            raise no_such_page(self._url)
        return files

    def _link(self, path: str, href: str) -> str:
        """Where a link on the page at `path` leads. By default it starts from the site's root."""
        href = href.removeprefix("#") if href.startswith("#/") else href
        target, anchor = (*re.split(r"#|\?id=", href, maxsplit=1), "")[:2]
        is_relative = self._settings.get("relativePath") == "true" or not target
        target = _joined(f"/{path}" if is_relative else "/", target).lstrip("/")
        if _OTHER_FILE.search(target):
            return _joined(self._base, href.lstrip("/") if not is_relative else target)
        target = "" if target == self._homepage else target.removesuffix(self._extension)
        target = re.sub(r"(?<![^/])README$", "", target)
        url = self._url + split_route(f"#/{target}")[1]
        return with_anchor(url, anchor) if anchor else url

    def _locate(self, path: str, href: str) -> str | None:
        return None if _ABSOLUTE.match(href) else page_url(self._link(path, href))

    def _file(self, path: str) -> str:
        path = self._aliased(f"/{path}")
        if path == "/":
            path = self._homepage
        elif not path.endswith((self._extension, *_MARKDOWN)):
            path += ("README" if path.endswith("/") else "") + self._extension
        return normalise_url(path.lstrip("/"), self._base) or self._base

    def _aliased(self, path: str) -> str:
        for pattern, target in self._aliases:
            parts = _WILDCARD.split(pattern.replace("\\", ""))
            wild = "".join(part if n % 2 else re.escape(part) for n, part in enumerate(parts))
            if len(parts) <= 2 * _MOST_WILDCARDS + 1 and (found := re.fullmatch(wild, path)):
                for number, group in enumerate(found.groups(), 1):
                    target = target.replace(f"${number}", group)
                return target
        return path

    async def _sidebar(self, folder: str) -> Contents:
        """The folder's own sidebar, or else that of the folder above."""

        async def load(_: object) -> tuple[Contents, float]:
            answer = await self._extra("loadSidebar", "_sidebar.md", folder)
            is_alias = self._file(f"{folder}_sidebar.md") == self._file("_sidebar.md")
            if folder and (is_alias or not answer):
                return await self._sidebar(folder[: folder.rfind("/", 0, -1) + 1]), math.inf
            text, name = answer.reply.text() if answer else "", self._settings["name"]
            self._has_blank_sidebar |= bool(answer and not (folder or text.strip()))
            items = read_contents_list(text, partial(self._locate, folder))
            if not folder and self._url not in Contents(items).urls:
                items = (MenuItem(name, self._url), *items)
            return Contents(items, name), math.inf

        return await self._sidebars.get(folder, load)

    async def _extra(self, setting: str, usual: str, folder: str = "") -> Answer | None:
        # The settings may be in a script that we do not read, so try for a sidebar anyway.
        name = self._settings.get(setting, "true" if setting == "loadSidebar" else "false")
        if name == "false":
            return None
        file = self._file(folder + (usual if name == "true" else name))
        return await self._files.find(file, is_expected=setting in self._settings and not folder)

    async def _with_embeds(self, markdown: str, file: str) -> tuple[str, tuple[str, ...]]:
        """Replace each link titled ":include" with its file. Also returns those that failed."""
        edits, unread = [], []
        for span in list(find_spans(markdown, "Link", "Heading")):
            source = markdown[span.start : span.end]
            if span.kind == "Heading":
                if (plain := _HEADING_OPTIONS.sub(_as_anchor, source)) != source:
                    edits.append((span.start, span.end, plain))
            elif ":include" in source and not _MEDIA.search(source):
                href = span.detail["dest_url"]
                text = await self._embedded(href, source, file) if len(edits) < _MOST_EMBEDS else ""
                if text:
                    edits.append((span.start, span.end, text))
                else:
                    unread.append(href)
        return splice(markdown, edits), tuple(unread)

    async def _embedded(self, href: str, link: str, file: str) -> str:
        url = normalise_url(href.lstrip("/"), self._base if href[:1] == "/" else file)
        if not url or not (answer := await self._files.find(url)):
            return ""
        text = answer.reply.text().strip("\r\n")
        if ":type=code" in link or not url.endswith(_MARKDOWN):
            return f"\n{code_block(text, url.rpartition('.')[2])}\n"
        return f"\n{split_front_matter(text)[1]}\n"


def _as_anchor(option: re.Match[str]) -> str:
    return f" {{#{option[1]}}}" if option[1] else ""


def _joined(base: str, href: str) -> str:
    try:
        return urljoin(base, href if href[:2] == "//" or base[:1] == "/" else href.lstrip("/"))
    except ValueError:
        return href
