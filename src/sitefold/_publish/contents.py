"""The outline in full: a contents page for people, and sitemap.md for agents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sitefold._formats.markdown import escape_inline
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.outline import Outline
from sitefold._model.page import PageEntry
from sitefold._model.text import shorten
from sitefold._publish.filter_data import FilterFiles, part_record
from sitefold._publish.pages.view import script_json
from sitefold._publish.reading_order import OutlineRow, rows
from sitefold._publish.site import CONTENTS_FOLDER, SEARCH_PATH, SiteInfo, relative_href
from sitefold._publish.templating import render_frame
from sitefold._search.query import CHATTER_WORDS

PART_ROWS = 2000


@dataclass(frozen=True, slots=True)
class _Item:
    title: str
    path: str
    anchor: str = ""
    description: str = ""
    children: list["_Item"] = field(default_factory=list)


def contents_files(
    outline: Outline, entries: Mapping[str, PageEntry], site: SiteInfo, data: FilterFiles
) -> Iterator[tuple[str, str]]:
    """The contents page and the rest of its filter's data. A large mirror's page lists parts."""
    parts = []
    for number, part in _parts(outline, entries) if site.is_large else ():
        yield from data.add(part_record(row.stop.anchor, number) for row in part)
        sections = dict.fromkeys((*row.trail, row.stop)[0].title for row in part)
        title = f"{part[0].stop.title} – {part[-1].stop.title}"
        parts.append(_Item(title, _part_path(number), "", shorten("; ".join(sections), 300)))
    yield from data.finish()
    yield SEARCH_PATH, "null\n"
    last_updated = max((entry.last_updated for entry in entries.values()), default="")

    def page(path: str, items: list[_Item], number: int = 0) -> tuple[str, str]:
        return path, render_frame(
            "contents.html",
            "filter.js",
            site=site,
            root="../" * path.count("/"),
            summary=outline.summary,
            items=items,
            href=lambda target: relative_href(target, path),
            part=number,
            parts=len(parts),
            data=data,
            small_words=" ".join(sorted(filter(str.islower, CHATTER_WORDS))),
            pages=len(entries),
            last_updated=last_updated,
            structured_data=script_json(
                {"@type": "WebSite", "name": site.name, "url": site.source_url}
            ),
        )

    for number, part in _parts(outline, entries) if parts else ():
        yield page(_part_path(number), _tree(part), number)
    items = [_Item("Parts", "", children=parts)] if parts else _tree(list(rows(outline, entries)))
    yield page(site.contents_path, items)


def _part_path(number: int) -> str:
    return f"{CONTENTS_FOLDER}/{number}.html"


def _parts(
    outline: Outline, entries: Mapping[str, PageEntry]
) -> Iterator[tuple[int, list[OutlineRow]]]:
    stream = rows(outline, entries)
    return enumerate(iter(lambda: list(islice(stream, PART_ROWS)), []), 1)


def _tree(part: Sequence[OutlineRow]) -> list[_Item]:
    """Nest the rows. A part that starts within a section repeats that section's ancestors."""
    levels: list[list[_Item]] = [[]]

    def add(depth: int, item: _Item) -> None:
        levels[depth].append(item)
        levels[depth + 1 :] = [item.children]

    for depth, stop in enumerate(part[0].trail if part else ()):
        add(depth, _Item(stop.title, stop.view))
    for stop, entry, trail in part:
        add(len(trail), _Item(*stop, entry.description if entry else ""))
    return levels[0]


def markdown_sitemap(
    outline: Outline, entries: Mapping[str, PageEntry], site: SiteInfo
) -> Iterator[str]:
    yield f"# {escape_inline(site.name)}: all pages\n\n"
    yield f"> In reading order. [llms.txt]({site.href(INDEX_FILE)}) describes each page.\n"
    for stop, entry, trail in rows(outline, entries):
        label = escape_inline(stop.title)
        if not trail:
            yield f"\n## {label}\n\n"
        if entry:
            label = f"[{label}]({site.href(entry.paths.twin)})"
        if entry or trail:
            # A section that is no page is a heading and not an item.
            depth = len(trail) - (not trail[0].view) if trail else 0
            yield f"{'  ' * depth}- {label}\n"
