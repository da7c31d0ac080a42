"""What a block looks like and where it stands, whatever its words and names mean."""

import numpy as np

from sitefold._extract.choose.classifier.regions import running_total
from sitefold._extract.choose.classifier.survey import KINDS, Survey
from sitefold._extract.choose.classifier.words import Flags, Floats, Ints
from sitefold._extract.choose.layout import Layout

Features = dict[str, Floats | Ints | Flags | float]
"""Each has a value for every block, or one for the whole page."""

_LANDMARKS = {
    "nav": "nav, [role=navigation]",
    "footer": "footer, [role=contentinfo]",
    "main": "main, [role=main]",
    "article": "article",
    "form": "form",
    "list": "ul, ol",
    "table": "table",
    "control": "button, label, [role=button]",
}


def shape_features(page: Survey, layout: Layout) -> Features:
    return _own(page) | _place(page) | _landmarks(page, layout) | _peers(page) | _around(page)


def shifted(values: Floats | Ints | Flags, by: int) -> Floats:
    """Each block's value of the block `by` places after it; zero past the page's ends."""
    padded = np.zeros(len(values) + 2 * abs(by))
    padded[abs(by) : -abs(by)] = values
    return padded[abs(by) + by :][: len(values)]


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
        "digits": words.count(words.bytes - np.uint8(ord("0")) < 10) / page.size,
        "capitals": words.total(words.capitalised) / (words.counts + 1),
        "ends_sentence": (last == ord(".")) | (last == ord("?")) | (last == ord("!")),
        "title_match": page.title_match,
        "markup": page.markup,
        "previous_link": shifted(page.link, -1),
        "next_link": shifted(page.link, 1),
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
        "depth": depth,
        "depth_below_prose": depth - depth @ page.prose / (prose[-1] + 1),
        "page_size": size[-1],
        "page_prose": prose[-1] / size[-1],
        "page_code": page.size @ page.is_code / size[-1],
    }
    for reach in (2, 8):
        start = np.maximum(page.position - reach, 0)
        end = np.minimum(page.position + reach + 1, page.count)
        nearby = size[end] - size[start]
        features[f"size_within_{reach}"] = nearby / (end - start)
        features[f"link_within_{reach}"] = (links[end] - links[start]) / nearby
    return features


def _landmarks(page: Survey, layout: Layout) -> Features:
    features: Features = {}
    for name, selector in _LANDMARKS.items():
        features[f"in_{name}"] = inside = np.array(layout.covered(layout.spans(selector)))
        if name in ("main", "article"):
            features[f"page_{name}"] = page.size @ inside / page.region_size[0]
    return features


def _peers(page: Survey) -> Features:
    """The blocks that share this one's text, path or tags."""
    path, tags = page.same_path, page.same_tags
    on_path = np.bincount(path)
    return {
        "copies": np.bincount(page.same_text)[page.same_text],
        "is_copy": page.same_text <= shifted(np.maximum.accumulate(page.same_text), -1),
        "path_blocks": on_path[path],
        "path_plain": (np.bincount(path, page.plain) / (page.plain.sum() + 1))[path],
        "path_size": (np.bincount(path, page.size) / on_path)[path],
        "path_link": (np.bincount(path, page.link) / on_path)[path],
        "tags_blocks": np.bincount(tags)[tags],
        "tags_prose": (np.bincount(tags, page.prose) / (page.prose.sum() + 1))[tags],
    }


def _around(page: Survey) -> Features:
    regions, size = page.regions, page.region_size
    copied = page.size * (np.bincount(page.same_text)[page.same_text] > 1)
    sums = np.array([page.size * page.link, page.prose, page.is_heading, page.markup, copied])
    link, prose, headings, markup, copied = regions.total(sums)
    blocks = regions.ends - regions.starts
    siblings = np.bincount(page.same_siblings)[page.same_siblings]
    measures = {
        "size": size / size[0],
        "blocks": blocks,
        "link": link / size,
        "prose": prose / size,
        "share_of_prose": prose / (prose[0] + 1),
        "headings": headings / blocks,
        "markup": markup / size,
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
    """Measures of regions, handed to the blocks that they surround."""
    table = np.array(list(measures.values()), np.float32)
    return {
        f"{level}_{name}": row
        for level, regions in page.surroundings.items()
        for name, row in zip(measures, table.take(regions, axis=1), strict=True)
    }
