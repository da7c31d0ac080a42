"""Cross-validation: each page goes from bytes to Markdown by a model that never saw its host."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import correlation, mean
from typing import NamedTuple

from sitefold._extract.choose.classifier.model import Model
from sitefold._extract.choose.selector import select_content
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from training.examples import Example
from training.fit import fit_model
from training.labelled import LabelledPage, markdown_text, snippet_f1, word_f1, word_recall


class Result(NamedTuple):
    page: LabelledPage
    text: str
    quality: float
    is_warned: bool


def cross_validate(pages: list[LabelledPage], examples: list[Example], folds: int) -> list[Result]:
    results = []
    for fold in range(folds):
        model = fit_model([example for example in examples if example.page.fold(folds) != fold])
        results += [extract(page, model) for page in pages if page.fold(folds) == fold]
    return results


def extract(page: LabelledPage, model: Model) -> Result:
    select = partial(select_content, classify=model.chances)
    document = extract_html(page.html(), page.url, ExtractOptions(for_build=True), select=select)
    return Result(page, markdown_text(document.markdown), document.quality, bool(document.warnings))


def report(results: list[Result]) -> Iterator[str]:
    """Lines of scores for the pages of one folder."""
    if all(result.page.text is None for result in results):
        f1 = snippet_f1([(page, text) for page, text, *_ in results])
        yield f"{'snippets':16}{len(results):5} pages  F1 {f1:.3f}"
        return
    by_kind: dict[str, list[float]] = defaultdict(list)
    for page, text, *_ in results:
        f1 = word_f1(text, page.text or "")
        by_kind["all"].append(f1)
        by_kind[page.kind].append(f1)
    qualities = [result.quality for result in results]
    for kind, scores in sorted(by_kind.items()):
        yield f"{kind:16}{len(scores):5} pages  F1 {mean(scores):.3f}"
    halved = [r for r in results if word_recall(r.text, r.page.text or "") < 0.5]
    yield f"recall under 0.5: {len(halved)} pages, {sum(not r.is_warned for r in halved)} unwarned"
    if len(set(qualities)) > 1 and len(set(by_kind["all"])) > 1:
        yield (
            f"quality: mean {mean(qualities):.3f}, correlation with F1 "
            f"{correlation(qualities, by_kind['all']):.2f}"
        )
