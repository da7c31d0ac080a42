"""The Document of a file that its reader has turned into HTML."""

from collections.abc import Sequence

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.constructs import footnotes, headings, math
from sitefold._extract.constructs.normalise import finish
from sitefold._extract.limits import MAX_TAGS, check_tree, enforce
from sitefold._extract.read import invisible
from sitefold._extract.read.title import name_from_url
from sitefold._extract.tree import HEADINGS, VERBATIM, Region, make, parse_html, strings
from sitefold._extract.write.inventory import lead_of, take_inventory
from sitefold._extract.write.locate import placed_markdown
from sitefold._extract.write.serialise import count_words, to_text
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import FOLDER_URL

MARKDOWN = "data-markdown"
"""The attribute of a block whose text is Markdown already."""

_EMPTY = f"{WarningCode.NO_CONTENT}: the file has no content"
_LONGEST_PREAMBLE = 500


def converted_document(
    html: str, file: Snapshot, options: ExtractOptions, extractor: str, warnings: Sequence[str] = ()
) -> Document:
    """The HTML is our own, so none of the guesses that a web page needs is made about it."""
    enforce(tags := html.count("<"), MAX_TAGS, "tags")
    root = parse_html(f"<body>{html}").select("body")[0].extract()
    root.tag = "div"
    check_tree(root, tags)
    region = Region.survey(root)
    math.normalise_math(region)
    headings.normalise_headings(region)
    for holder in region.root.select(f"[{MARKDOWN}]"):
        holder.wrap_children(make(VERBATIM))
    notes = footnotes.lift_footnotes(region, [])
    return finished_document(region, notes, file, options, extractor, warnings)


def finished_document(
    region: Region,
    notes: footnotes.Notes,
    file: Snapshot,
    options: ExtractOptions,
    extractor: str,
    warnings: Sequence[str],
) -> Document:
    root, addresses = region.root, Addresses(file.url or None)
    addresses.limit_to(len(file.body))
    linking = Addresses(FOLDER_URL) if addresses.is_in_folder else addresses
    carried_text = finish(region, notes, addresses)
    is_empty = not root.text.strip()
    _open_with_h1(root, name_from_url(addresses.page))
    hrefs = tuple(dict.fromkeys(strings(root, ".//a/@href")))
    lead, inventory, text = lead_of(root), take_inventory(root), to_text(root)
    markdown, places = placed_markdown(root, inventory)
    found = tuple(heading for _, heading in inventory.headings)
    return Document(
        markdown=markdown,
        title=found[0].text if found and found[0].level == 1 else "",
        text="" if options.for_build else text,
        links=() if options.for_build else hrefs,
        warnings=(*warnings, *[_EMPTY] * is_empty, *[invisible.WARNING] * carried_text),
        url=addresses.page,
        headings=found,
        places=places,
        lead=lead,
        word_count=count_words(text),
        quality=float(not is_empty),
        extractor=extractor,
        outlinks=tuple(dict.fromkeys(filter(None, map(linking.resolve, hrefs)))),
    )


def _open_with_h1(root: Element, name: str) -> None:
    """Moves a lone h1 above a short preamble, such as a letterhead. Otherwise adds `name`."""
    first = root.select_one(HEADINGS)
    if first is not None and first.tag == "h1" and first.closest("li, table, blockquote") is None:
        before = root.text.partition(first.text)[0].strip()
        if not before:
            return
        if len(before) < _LONGEST_PREAMBLE and len(root.select("h1")) == 1:
            root.insert(0, first)
            return
    if name:
        root.insert(0, make("h1", name))
