"""Prune a page to its content."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from operator import gt, or_

from turbohtml import Element

from sitefold._extract.choose.article import article_blocks
from sitefold._extract.choose.chrome import remove_chrome
from sitefold._extract.choose.copies import second_copies
from sitefold._extract.choose.fact_boxes import fact_boxes
from sitefold._extract.choose.guarantees import guaranteed
from sitefold._extract.choose.layout import Layout, read_layout
from sitefold._extract.choose.prune import dropped_blocks, likely_reasons, prune
from sitefold._extract.choose.simple import corrected_if_small, evident_chances, textless_content
from sitefold._extract.choose.sketch import block_traits
from sitefold._extract.choose.structure import keep_structure
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.tally import Tally
from sitefold._extract.choose.teasers import teasers_after_the_article
from sitefold._extract.choose.threshold import Forecast
from sitefold._model.document import Dropped, ExtractOptions, WarningCode

Classifier = Callable[[Layout, Subject], list[float]]
"""Gives each block's chance of being content, from the page's layout and subject."""

_IN_DOUBT = (
    f"{WarningCode.UNCERTAIN_CONTENT}: the content is hard to tell from the rest, so some may be"
    " missing; `sitefold inspect` lists what was dropped, and --select overrules it"
)


@dataclass(frozen=True, slots=True)
class Selection:
    quality: float
    dropped: tuple[Dropped, ...] = ()
    warnings: tuple[str, ...] = ()
    layout: Layout | None = None
    """The page as the classifier saw it."""
    traits: tuple[int, ...] = ()
    """For a build, each block's `Trait` bits."""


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
        return Selection(quality=1.0, dropped=tuple(chrome))
    if place := textless_content(layout):
        dropped = _explained(layout, [False] * len(layout.texts), options)
        body.clear()
        body.append(place)
        return Selection(quality=1.0, dropped=(*chrome, *dropped))

    chances = evident_chances(layout) or corrected_if_small(layout, classify(layout, subject))
    forecast = Forecast(layout, chances)
    kept = forecast.likely_content(options.favor, is_news=subject.is_news)
    kept = _with_context(Tally(layout, chances, kept), subject, options.favor)
    # A chance of zero means that the markup declares it chrome, which context cannot overrule.
    kept = [keep and chance > 0 for keep, chance in zip(kept, chances, strict=True)]
    if options.favor != "precision" and not subject.is_news and any(kept):
        kept = list(map(or_, kept, layout.covered(fact_boxes(Tally(layout, chances, kept)))))
    quality = round(forecast.f1(kept), 2)
    warnings = (_IN_DOUBT,) if options.favor != "precision" and forecast.is_doubtful(kept) else ()
    if options.favor != "recall":
        teasers = teasers_after_the_article(Tally(layout, chances, kept), subject)
        kept = list(map(gt, kept, layout.covered(chain(teasers, second_copies(layout, kept)))))
    dropped = _explained(layout, kept, options)
    traits = tuple(block_traits(layout, kept, subject)) if options.wants_sketch else ()
    prune(layout, kept)
    return Selection(quality, (*chrome, *dropped), warnings, layout, traits)


def _with_context(tally: Tally, subject: Subject, favor: str) -> list[bool]:
    """The likely blocks, and those without which they would be broken or unexplained."""
    layout = tally.layout
    spans = list(map(layout.span_of, guaranteed(tally)))
    if favor != "precision":
        spans += article_blocks(tally, subject)
    kept = list(map(or_, tally.flags, layout.covered(spans)))
    keep_structure(layout, kept)
    return kept


def _explained(layout: Layout, kept: list[bool], options: ExtractOptions) -> tuple[Dropped, ...]:
    return dropped_blocks(layout, likely_reasons(layout, kept)) if options.explain else ()
