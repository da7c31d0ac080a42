"""Prune a page to its content."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from operator import gt, or_

from turbohtml import Element

from sitefold._extract.choose.chrome import remove_chrome
from sitefold._extract.choose.cut import Forecast
from sitefold._extract.choose.flow import running_text
from sitefold._extract.choose.layout import Layout, read_layout
from sitefold._extract.choose.prune import dropped_blocks, prune
from sitefold._extract.choose.repeats import block_keys, repeated_blocks
from sitefold._extract.choose.safety_net import wrongly_dropped
from sitefold._extract.choose.simple import (
    corrected_if_small,
    evident_chances,
    textless_content,
)
from sitefold._extract.choose.structure import keep_structure
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.surplus import surplus
from sitefold._extract.choose.tally import Tally
from sitefold._model.document import Dropped, ExtractOptions, WarningCode

Classifier = Callable[[Layout, Subject], list[float]]
"""Gives each block's chance of being content, from the page's layout and subject."""

_IN_DOUBT = (
    f"{WarningCode.UNCERTAIN_CONTENT}: the content is hard to tell from the rest, so some may be"
    " missing; `sitefold inspect` lists what was dropped, and content_selectors overrules it"
)


@dataclass(frozen=True, slots=True)
class Selection:
    quality: float
    block_keys: tuple[int, ...]
    dropped: tuple[Dropped, ...]
    warnings: tuple[str, ...] = ()


def _shipped_classifier(layout: Layout, subject: Subject) -> list[float]:
    # Marked and simple pages never pay for importing NumPy.
    from sitefold._extract.choose.classifier.model import shipped_model

    return shipped_model().chances(layout, subject)


def select_content(
    body: Element,
    subject: Subject,
    options: ExtractOptions,
    classify: Classifier = _shipped_classifier,
) -> Selection:
    """Remove from `body` all that is not its content."""
    chrome = remove_chrome(body, explain=options.explain)
    layout = read_layout(body)
    if not layout.texts:
        return Selection(quality=1.0, block_keys=(), dropped=tuple(chrome))
    if place := textless_content(layout):
        dropped = dropped_blocks(layout, [False] * len(layout.texts), ()) if options.explain else ()
        body.clear()
        body.append(place)
        return Selection(quality=1.0, block_keys=(), dropped=(*chrome, *dropped))

    chances = evident_chances(layout) or corrected_if_small(layout, classify(layout, subject))
    forecast = Forecast(layout, chances)
    kept = forecast.likely_content(options.favor, is_news=subject.is_news)
    kept = _with_context(Tally(layout, chances, kept), options.favor)
    # No chance at all is the markup's own verdict, which context does not overrule.
    kept = [keep and chance > 0 for keep, chance in zip(kept, chances, strict=True)]
    quality = round(forecast.f1(kept), 2)
    warnings = (_IN_DOUBT,) if options.favor != "precision" and forecast.is_doubtful(kept) else ()
    if options.favor != "recall":
        kept = list(map(gt, kept, layout.covered(surplus(Tally(layout, chances, kept), subject))))
    keys = block_keys(layout, kept) if options.for_build else {}
    repeats = repeated_blocks(layout, keys, options.repeated_blocks)
    # A page made only of what other pages repeat is where that text belongs.
    if len(repeats) < sum(kept):
        kept = [keep and block not in repeats for block, keep in enumerate(kept)]
    dropped = dropped_blocks(layout, kept, repeats) if options.explain else ()
    prune(layout, kept)
    return Selection(quality, tuple(dict.fromkeys(keys.values())), (*chrome, *dropped), warnings)


def _with_context(tally: Tally, favor: str) -> list[bool]:
    """The likely blocks, and those without which they would be broken or unexplained."""
    layout = tally.layout
    parts = chain(wrongly_dropped(tally), () if favor == "precision" else running_text(tally))
    added = layout.covered((layout.starts[part], layout.ends[part]) for part in parts)
    kept = list(map(or_, tally.flags, added))
    keep_structure(layout, kept)
    return kept
