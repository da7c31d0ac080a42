"""All the pages of an API, each with its route."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from sitefold._extract.kinds.gaps import with_unread
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._extract.kinds.openapi.description import Description, Node, Operation, is_internal
from sitefold._extract.kinds.openapi.operations import docs_link, page_blocks, scheme_line, servers
from sitefold._extract.kinds.openapi.schemas import SchemaWriter
from sitefold._extract.kinds.openapi.wording import item, prose, words
from sitefold._extract.limits import MAX_API_CHARACTERS, enforce
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._formats.markdown import code_span, link_destination
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.navigation import MenuItem
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import one_line

_NOT_IN_ROUTE = re.compile(r"[^\w.-]+")
_LONGEST_STEP = 120

_Groups = dict[str, dict[str, Operation]]
"""The operations of each tag, by their URLs."""


class ApiPage(NamedTuple):
    markdown: str
    unread: tuple[str, ...]
    """Its broken references."""
    signature: str = ""
    is_internal: bool = False
    """It is marked x-internal, so no other page links to it."""


class Api(NamedTuple):
    title: str
    pages: dict[str, ApiPage]
    """By URL. The overview is first."""
    sections: tuple[MenuItem, ...]
    wanted: tuple[str, ...]
    """Referenced files still to fetch. The pages are complete once this is empty."""


def read_openapi(file: Snapshot, options: ExtractOptions) -> Document:
    """Outside a build, all the pages make one Document."""
    api = api_pages(file.url, {file.url: file.text()}, file.url)
    overview, *others = api.pages.values()
    markdown = _joined(
        (overview.markdown, *(prose(page.markdown, 1) for page in others if not page.is_internal))
    )
    document = replace(markdown_document(markdown, file.url or None, options), extractor="openapi")
    return with_unread(document, [name for page in api.pages.values() for name in page.unread])


def api_pages(url: str, files: Mapping[str, str | None], front_url: str) -> Api:
    """`url` is the description's among `files`, and `front_url` is where its overview goes."""
    return _Writer(Description(url, files), front_url).write()


class _Writer:
    def __init__(self, api: Description, front_url: str) -> None:
        self._api = api
        self._front_url = front_url
        self._pages = {front_url: ApiPage("", ())}
        self._schema_urls: dict[int, str] = {}
        self._schemas: list[tuple[Node, str]] = []
        self._characters = 0

    def write(self) -> Api:
        api = self._api
        info = api.get(api.root.get("info"))
        title = one_line(as_text(info.get("title"))) or "API"
        tags = {
            as_text(tag.get("name")): tag for tag in map(api.get, as_list(api.root.get("tags")))
        }
        groups = self._grouped(tags)
        self._add(self._front_url, self._overview(title, info, tags, groups))
        sections = []
        for name, operations in groups.items():
            for url, operation in operations.items():
                blocks = page_blocks(api, operation, SchemaWriter(api, self._page_of))
                self._add(url, blocks, one_line(operation.signature))
            links = tuple(MenuItem(one_line(one.title), url) for url, one in operations.items())
            sections.append(MenuItem(_tag_title(name, tags), None, links))
        sections.append(MenuItem("Schemas", None, self._write_schemas()))
        listed = tuple(section for section in sections if section.children)
        return Api(title, self._pages, listed, tuple(api.wanted))

    def _grouped(self, tags: dict[str, Node]) -> _Groups:
        groups: _Groups = {name: {} for name, tag in tags.items() if not is_internal(tag)}
        for operation in self._api.operations():
            name = as_text(operation.node.get("operationId")) or operation.signature.lower()
            url = self._claim(operation.tag, name)
            if any(
                map(is_internal, (operation.node, operation.path_item, tags.get(operation.tag, {})))
            ):
                # A schema that only internal operations use must not get a page of its own.
                self._api.reach(operation.node)
                schemas = SchemaWriter(self._api, lambda *_, url=url: link_destination(url))
                self._add(url, page_blocks(self._api, operation, schemas), operation.signature)
                self._pages[url] = self._pages[url]._replace(is_internal=True)
            else:
                groups.setdefault(operation.tag, {})[url] = operation
        return groups

    def _overview(
        self, title: str, info: Node, tags: dict[str, Node], groups: _Groups
    ) -> Iterator[str]:
        api = self._api
        yield from (f"# {words(title)}", words(info.get("summary")))
        yield from (prose(info.get("description"), 1), docs_link(api.root))
        facts = {
            "Version": info.get("version"),
            "License": as_dict(info.get("license")).get("name"),
            "Terms": info.get("termsOfService"),
            "Contact": " ".join(map(as_text, as_dict(info.get("contact")).values())),
        }
        stated = (f"- {name}: {words(value)}" for name, value in facts.items() if words(value))
        yield "\n".join((*stated, *servers(api)))
        yield "## Authentication" * bool(api.security_schemes())
        for name, listed in api.security_schemes().items():
            scheme = api.get(listed)
            flows = map(as_dict, (scheme, *as_dict(scheme.get("flows")).values()))
            scopes = {k: v for flow in flows for k, v in as_dict(flow.get("scopes")).items()}
            lines = (item(f"{code_span(as_text(k))}: {words(v)}") for k, v in scopes.items())
            yield item(
                scheme_line(name, scheme), prose(scheme.get("description")), "\n".join(lines)
            )
        for name, operations in groups.items():
            description = prose(tags.get(name, {}).get("description"), 2)
            if operations or description:
                yield from (f"## {words(_tag_title(name, tags))}", description)
                yield docs_link(tags.get(name, {}))
                yield "\n".join(map(_listed, operations.items()))

    def _write_schemas(self) -> tuple[MenuItem, ...]:
        links = []
        for schema, name in self._api.unreached_schemas():
            self._page_of(schema, name)
        # The list grows as these pages link to more.
        for schema, name in self._schemas:
            url = self._schema_urls[id(schema)]
            body = SchemaWriter(self._api, self._page_of).body(schema)
            self._add(url, (f"# {words(name)}", body))
            links.append(MenuItem(one_line(name), url))
        return tuple(sorted(links, key=lambda link: link.label.casefold()))

    def _page_of(self, schema: Node, name: str) -> str:
        if id(schema) not in self._schema_urls:
            self._schema_urls[id(schema)] = self._claim("schemas", name or "object")
            self._schemas.append((schema, name or "object"))
        return link_destination(self._schema_urls[id(schema)])

    def _claim(self, *names: str) -> str:
        """The route is Swagger UI's own link to an operation, where the names are plain."""
        steps = (_NOT_IN_ROUTE.sub("_", name)[:_LONGEST_STEP].strip("_.") or "_" for name in names)
        joint = "/" if "#" in self._front_url else "#/"
        url = wanted = self._front_url + joint + quote("/".join(steps))
        if url in self._pages:
            url = f"{wanted}~{len(self._pages)}"
        self._pages[url] = ApiPage("", ())
        return url

    def _add(self, url: str, blocks: Iterable[str], signature: str = "") -> None:
        markdown = _joined(blocks)
        self._pages[url] = ApiPage(markdown, tuple(dict.fromkeys(self._api.broken)), signature)
        self._api.broken.clear()
        self._characters += len(markdown)
        enforce(self._characters, MAX_API_CHARACTERS, "characters in the pages of its API")


def _tag_title(name: str, tags: dict[str, Node]) -> str:
    tag = tags.get(name, {})
    shown = as_text(tag.get("x-displayName") or tag.get("summary"))
    return one_line(shown or ("Operations" if name == "default" else name))


def _listed(entry: tuple[str, Operation]) -> str:
    url, operation = entry
    link = f"[{words(operation.title)}]({link_destination(url)})"
    is_named = operation.title != operation.signature
    return item(f"{link}: {code_span(operation.signature)}" if is_named else link)


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
