"""Features of a block's shape and position, which ignore what its words and classes mean."""

import numpy as np

from sitefold._extract.choose.classifier.regions import running_total
from sitefold._extract.choose.classifier.survey import KINDS, Survey
from sitefold._extract.choose.classifier.words import Flags, Floats, Ints
from sitefold._extract.choose.layout import Layout
from sitefold._extract.tree import FOOTER, MAIN, NAVIGATION

Features = dict[str, Floats | Ints | Flags | float]
"""Each has a value for every block, or one for the whole page."""

_LANDMARKS = {
    "nav": NAVIGATION,
    "footer": FOOTER,
    "main": MAIN,
    "article": "article",
    "form": "form",
    "list": "ul, ol",
    "table": "table",
    "control": "button, label, [role=button]",
    "header": "header",
    "aside": "aside",
    "figure": "figure",
}
_TYPES = ("og:article", "og:product", "og:website", "ld:product", "ld:article", "news", "posting")
# The last bytes of sentences: in UTF-8, those of the full stops of CJK and Hindi and of quotes.
_ENDS_SENTENCE = np.isin(np.arange(256), list(b'.?!"\x82\xa4\x9d\x9c\xbb\x8d'))
_LEAD_MATCH = 0.4


def shape_features(page: Survey, layout: Layout) -> Features:
    features = _own(page) | _place(page) | _landmarks(page, layout) | _peers(page)
    return features | _around(page) | _claims(page)


def shifted(values: Floats | Ints | Flags, by: int) -> Floats:
    """Each block's value of the block `by` places after it; zero past the page's ends."""
    padded = np.zeros(len(values) + 2 * abs(by))
    padded[abs(by) : -abs(by)] = values
    return padded[abs(by) + by :][: len(values)]


def _claims(page: Survey) -> Features:
    """What the page says that it is, and the block that its description was taken from."""
    subject = page.subject
    path = subject.address.partition("?")[0].strip("/").split("/")[3:]
    lead = int((page.description_match * (1 - page.link)).argmax())
    has_lead = page.description_match[lead] > _LEAD_MATCH
    return {f"page_says_{name}": name in subject.types for name in _TYPES} | {
        "page_has_address": bool(subject.address),
        "page_folders": len(path),
        "page_slug_words": sum(part.count("-") for part in path),
        "description_match": page.description_match,
        "blocks_since_lead": (page.position - lead) * has_lead,
        "on_path_of_lead": (page.same_path == page.same_path[lead]) * has_lead,
    }


def _own(page: Survey) -> Features:
    words = page.words
    last = words.bytes[words.bounds[1:] - 1]
    return {
        "size": page.size,
        "link": page.link,
        "kind": page.kind,
        "is_paragraph": page.kind == KINDS["p"],
        "is_item": page.kind == KINDS["li"],
        "is_caption": page.kind == KINDS["figcaption"],
        "is_heading": page.is_heading,
        "is_code": page.is_code,
        "follows_heading": shifted(page.is_heading, -1),
        "stops": words.count(words.bytes == ord(".")),
        "commas": 20 * words.count(words.bytes == ord(",")) / page.size,
        "capitals": words.total(words.capitalised) / (words.counts + 1),
        "ends_sentence": _ENDS_SENTENCE[last],
        "title_match": page.title_match,
        "markup": page.markup,
        "previous_link": shifted(page.link, -1),
        "next_link": shifted(page.link, 1),
        "previous_kind": shifted(page.kind, -1),
        "previous_size": shifted(page.size, -1),
        "heading_kind": page.kind[page.last_heading],
        "heading_link": page.link[page.last_heading],
        "next_kind": shifted(page.kind, 1),
        "next_size": shifted(page.size, 1),
    }


def _place(page: Survey) -> Features:
    size, prose, links = running_total(np.array([page.size, page.prose, page.size * page.link]))
    depth = page.regions.inherited(np.ones(len(page.name_of)))
    features: Features = {
        "size_before": size[:-1] / size[-1],
        "prose_before": prose[:-1] / (prose[-1] + 1),
        "prose_after": prose[-1] - prose[1:],
        "blocks_since_headline": page.position - page.headline,
        "prose_since_headline": prose[:-1] - prose[page.headline],
        "links_since_headline": links[:-1] - links[page.headline],
        "blocks_since_heading": page.position - page.last_heading,
        "depth_below_prose": depth - depth @ page.prose / (prose[-1] + 1),
        "page_size": size[-1],
        "page_prose": prose[-1] / size[-1],
        "page_code": page.size @ page.is_code / size[-1],
    }
    for reach in (2, 8):
        start = np.maximum(page.position - reach, 0)
        end = np.minimum(page.position + reach + 1, page.count)
        features[f"size_within_{reach}"] = (size[end] - size[start]) / (end - start)
    return features


def _landmarks(page: Survey, layout: Layout) -> Features:
    features: Features = {}
    for name, selector in _LANDMARKS.items():
        features[f"in_{name}"] = inside = np.array(layout.covered(layout.spans(selector)))
        if name in ("main", "article"):
            features[f"page_{name}"] = page.size @ inside / page.region_size[0]
    return features


def _peers(page: Survey) -> Features:
    """The blocks that share this one's text or path."""
    path = page.same_path
    on_path = np.bincount(path)
    order, firsts = path.argsort(kind="stable"), on_path.cumsum() - on_path
    return {
        "copies": np.bincount(page.same_text)[page.same_text],
        "is_copy": page.same_text <= shifted(np.maximum.accumulate(page.same_text), -1),
        "path_blocks": on_path[path],
        "path_plain": (np.bincount(path, page.plain) / (page.plain.sum() + 1))[path],
        "path_size": (np.bincount(path, page.size) / on_path)[path],
        "path_link": (np.bincount(path, page.link) / on_path)[path],
        "place_on_path": order.argsort() - firsts[path],
        "path_since_headline": order[firsts][path] - page.headline,
    }


def _around(page: Survey) -> Features:
    regions, size = page.regions, page.region_size
    copied = page.size * (np.bincount(page.same_text)[page.same_text] > 1)
    # In UTF-8 the euro and the pound end in these bytes, as do a few letters.
    text = page.words.bytes
    priced = page.words.count((text == ord("$")) | (text == 0xAC) | (text == 0xA3)) > 0
    sums = np.array([page.size * page.link, page.prose, copied, priced & (page.prose == 0)])
    link, prose, copied, prices = regions.total(sums)
    blocks = regions.ends - regions.starts
    siblings = np.bincount(page.same_siblings)[page.same_siblings]
    measures = {
        "blocks": blocks,
        "link": link / size,
        "prose": prose / size,
        "share_of_prose": prose / (prose[0] + 1),
        "prices": prices / blocks,
        "copied": copied / size,
        "siblings": siblings,
    }
    most = -regions.least_above(-np.array([siblings * (blocks > 2), link / size]))
    return surrounding(page, measures) | {
        "most_siblings_above": most[0][regions.of_block],
        "most_link_above": most[1][regions.of_block],
        "place_in_parent": ((page.position - regions.starts[regions.of_block]) + 0.5)
        / blocks[regions.of_block],
    }


def surrounding(page: Survey, measures: dict[str, Floats | Ints]) -> Features:
    """For each block, the measures of its parent, grandparent and other enclosing regions."""
    table = np.array(list(measures.values()), np.float32)
    return {
        f"{level}_{name}": row
        for level, regions in page.surroundings.items()
        for name, row in zip(measures, table.take(regions, axis=1), strict=True)
    }
