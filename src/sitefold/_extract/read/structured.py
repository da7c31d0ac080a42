"""A page's JSON-LD: facts about it, and its content where the page itself shows none."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from turbohtml import Element

from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import attribute, make

Item = Mapping[str, Any]

_WORK = re.compile(r"Article|Posting|Report|Product|Recipe|Event|Course|Question|HowTo")
_MARKUP = re.compile(r"</[a-z]\w*>|<br", re.IGNORECASE)
_OPENING = re.compile(r"\{|\[(?=\s*\{)")
_DECODER = json.JSONDecoder(strict=False)
_MAX_ITEMS = 500


class StructuredData:
    def __init__(self, scripts: list[Element]) -> None:
        self._items: list[Item] = []
        queue: list[object] = [*_blocks(scripts)]
        for value in queue:
            if len(queue) < _MAX_ITEMS and isinstance(value, list):
                queue += value[:_MAX_ITEMS]
            elif isinstance(value, dict):
                self._items.append(value)
                queue += filter(None, map(value.get, ("@graph", "mainEntity", "breadcrumb")))
        self.work: Item = self.first(_WORK.pattern) or self.first("Page")

    def first(self, kind: str) -> Item:
        """The first item whose type matches the pattern, or an empty one."""
        return next((item for item in self._items if re.search(kind, str(item.get("@type")))), {})

    def fact(self, name: str) -> object:
        """What the work says of this, or else the page that it is on."""
        return self.work.get(name) or self.first("Page").get(name)

    def names(self, value: object) -> list[str]:
        """The names of people or organisations, given in place or by reference."""
        found = []
        for entry in entries(value):
            if isinstance(entry, dict):
                same = (item for item in self._items if item.get("@id", 0) == entry.get("@id"))
                entry = entry.get("name") or next(same, entry).get("name")
            found.append(line(entry))
        return [name for name in dict.fromkeys(found) if name]

    def content(self) -> Element | None:
        """The article's body, or the product's description and price, as HTML."""
        work = self.work
        body = work.get("articleBody") or work.get("text")
        if not body and not re.search("Article|Page|BlogPosting", str(work.get("@type"))):
            body = work.get("description")
        if not isinstance(body, str) or not body.strip():
            return None
        root = make("div")
        if _MARKUP.search(body):
            root.set_inner_html(body)
        else:
            root.extend(make("p", text) for text in html.unescape(body).splitlines())
        root.insert(0, make("h1", line(work.get("headline") or work.get("name"))))
        root.append(make("ul", *(make("li", fact) for fact in self._facts())))
        return root

    def _facts(self) -> Iterator[str]:
        for brand in self.names(self.work.get("brand")):
            yield f"Brand: {brand}"
        if sku := line(self.work.get("sku")):
            yield f"SKU: {sku}"
        for offer in entries(self.work.get("offers"))[:1]:
            if isinstance(offer, dict) and (
                price := line(offer.get("price", offer.get("lowPrice")))
            ):
                yield f"Price: {price} {line(offer.get('priceCurrency'))}"
        yield from map(line, entries(self.work.get("recipeIngredient")))
        for step in entries(self.work.get("recipeInstructions")):
            yield line(step.get("text") if isinstance(step, dict) else step)


def _blocks(scripts: list[Element]) -> Iterator[object]:
    """Pages wrap the JSON in CDATA marks or comments, and leave raw line breaks in its strings."""
    for script in scripts:
        text = script.text if "ld+json" in attribute(script, "type").lower() else ""
        if start := _OPENING.search(text):
            with suppress(ValueError, RecursionError):
                yield _DECODER.raw_decode(text, start.start())[0]


def entries(value: object) -> list[Any]:
    """JSON-LD gives one value or a list of them."""
    if isinstance(value, list):
        return value[:_MAX_ITEMS]
    return [] if value is None else [value]


def line(value: object) -> str:
    return clean_line(html.unescape(str(value))) if isinstance(value, str | int | float) else ""
