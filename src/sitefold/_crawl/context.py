"""What every phase of a build works with."""

from dataclasses import dataclass

from sitefold._model.settings import Settings
from sitefold._model.work import Notify, Progress
from sitefold._retrieve.crawled import CrawlRetriever
from sitefold._retrieve.policy.access import Access
from sitefold._store.store import Store


@dataclass(frozen=True, kw_only=True)
class Context:
    settings: Settings
    store: Store
    retriever: CrawlRetriever
    access: Access
    notify: Notify
    progress: Progress
    has_credentials: bool = False
    is_folder: bool = False
