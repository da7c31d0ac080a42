"""The first pass: a linear model's verdict on each block's words and names, and its context."""

from enum import IntEnum

import numpy as np

from sitefold._extract.choose.classifier.features import Features, shifted, surrounding
from sitefold._extract.choose.classifier.regions import running_total
from sitefold._extract.choose.classifier.survey import Survey
from sitefold._extract.choose.classifier.words import BUCKETS, Floats, Words


class Vocabulary(IntEnum):
    """The rows of the linear model's weights."""

    REGION_NAMES = 0
    BLOCK_NAMES = 1
    TEXT = 2


def probability(log_odds: Floats) -> Floats:
    result: Floats = 1 / (1 + np.exp(-np.maximum(log_odds, -30)))
    return result


def evidence_features(page: Survey, weights: Floats) -> Features:
    regions, is_leaf, path = page.regions, page.regions.is_leaf, page.same_path
    around = _score(page.names, weights[Vocabulary.REGION_NAMES])[page.name_of] * ~is_leaf
    inside = _score(page.names, weights[Vocabulary.BLOCK_NAMES])[page.name_of] * is_leaf
    around[0] = inside[0] = 0
    inherited, own = regions.inherited(around), regions.inherited(inside)
    names, text = inherited + own, _score(page.words, weights[Vocabulary.TEXT])
    region_names = np.bincount(regions.of_element, around, len(regions.starts))
    features: Features = {
        "names": names,
        "own_names": own,
        "inherited_names": inherited,
        "names_over_prose": names - names @ page.prose / (page.prose.sum() + 1),
        "names_below_best": names - names.max(),
        "worst_name_above": regions.least_above(region_names.astype(float))[regions.of_block],
        "text": text,
        "next_text": shifted(text, 1),
        "previous_text": shifted(text, -1),
        "heading_text": text[page.last_heading],
        "path_text": (np.bincount(path, text) / np.bincount(path))[path],
        # An article ends at a heading such as "Read next" or "Comments".
        "worst_heading_since_headline": np.minimum.accumulate(
            text * (page.is_heading & (page.position > page.headline))
        ),
    }
    measures = {
        "names": region_names,
        "text": regions.total(text) / (regions.ends - regions.starts),
        "first_text": text[regions.starts],
    }
    chance = probability(names + text)
    return features | surrounding(page, measures) | _sequence(page, chance) | _tree(page, chance)


def _score(words: Words, weights: Floats) -> Floats:
    return words.total(weights[words.hashes]) / np.sqrt(np.maximum(words.counts, 1))


def _sequence(page: Survey, chance: Floats) -> Features:
    """The first pass's verdicts on the page as a whole, on nearby blocks and on similar ones."""
    mass = chance * page.size
    before, size = running_total(np.array([mass, page.size]))
    total = float(mass.sum())
    confidence = chance @ mass / total
    main_path = np.bincount(page.same_path, mass).argmax()
    last_of_main_path = (page.position * (page.same_path == main_path)).argmax()
    features: Features = {
        "chance": chance,
        "chance_of_best": chance / chance.max(),
        "chance_of_typical": chance / confidence,
        "previous_chance": shifted(chance, -1),
        "next_chance": shifted(chance, 1),
        "heading_chance": chance[page.last_heading],
        "content_before": before[:-1] / total,
        "content_after": 1 - before[1:] / total,
        "page_content": total,
        "page_confidence": confidence,
        "content_since_headline": np.maximum(before[1:] - before[page.headline], 0) / 500,
        "blocks_after_main_path": np.maximum(page.position - last_of_main_path, 0),
        "on_topic": _on_topic(page.words, chance),
    }
    for reach in (-4, 4):
        near = page.position + (reach > 0)
        far = np.minimum(np.maximum(near + reach, 0), page.count)
        nearby = abs(before[far] - before[near]) / (abs(size[far] - size[near]) + 1)
        features[f"chance_within_{reach}"] = nearby
    peers = {
        "path": page.same_path,
        "copies": page.same_text,
        "under_heading": page.last_heading,
    }
    for name, group in peers.items():
        content = np.bincount(group, mass)[group]
        features[f"{name}_chance"] = content / np.bincount(group, page.size)[group]
        features[f"{name}_content"] = content / total
    return features


def _on_topic(words: Words, chance: Floats) -> Floats:
    """The share of a block's words that the likely content uses elsewhere."""
    own = chance[words.owners]
    elsewhere = np.bincount(words.hashes, own, BUCKETS)[words.hashes] - own
    share: Floats = words.total(np.minimum(elsewhere, 1)) / (words.counts + 1)
    return share


def _tree(page: Survey, chance: Floats) -> Features:
    """The first pass's verdicts on the regions around each block."""
    regions, size, siblings = page.regions, page.region_size, page.same_siblings
    content = regions.total(chance * page.size)
    f1 = 2 * content / (size + content[0])
    best = f1.argmax()
    before_best = np.minimum(page.position - regions.starts[best], 0)
    after_best = np.maximum(page.position - regions.ends[best] + 1, 0)
    sibling_chance = np.bincount(siblings, content) / np.bincount(siblings, size)
    return surrounding(page, {"chance": content / size, "content": content / content[0]}) | {
        "in_best_region": before_best == after_best,
        "blocks_from_best_region": before_best + after_best,
        "siblings_chance": sibling_chance[siblings[regions.of_block]],
    }
