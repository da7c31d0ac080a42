"""What the rules would make of one page's links, for `inspect`."""

from collections.abc import Iterator
from dataclasses import replace

from sitefold._crawl.copies import copy_of
from sitefold._crawl.frontier import Target
from sitefold._crawl.rules import Link, Rules, Ruling, Step, links_of
from sitefold._crawl.scope import Scope
from sitefold._model.retrieval import Retrieval
from sitefold._model.settings import Settings
from sitefold._model.url_secrets import masked
from sitefold._model.urls import origin_of
from sitefold._retrieve.derive import derive


def rulings(retrieval: Retrieval, settings: Settings) -> Iterator[tuple[str, Ruling]]:
    """The ruling on the page itself, then on each of its links that is not simply requested."""
    options = replace(settings.extract.options(), for_build=True)
    page = copy_of(replace(retrieval, document=derive(retrieval.snapshots, options)), "")
    scope, root = Scope(settings.crawl), f"{origin_of(page.url)}/"
    scope.add_start(root, root)
    rules = Rules(settings, scope, has_login=retrieval.snapshots[0].is_private)
    yield masked(page.url), rules.decide(Link(Target(page.url, 0), page.link_notes, page))
    for link in links_of(page, Target("", 1), range(len(page.links))):
        if link.url.startswith(root) and (ruling := rules.decide(link)).step is not Step.REQUEST:
            yield masked(link.url), ruling
