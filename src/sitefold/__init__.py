"""Any page or website as Markdown, llms.txt, a RAG corpus and a static mirror.

Names are imported on first use, so that worker processes and short commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sitefold._model.version import VERSION

if TYPE_CHECKING:
    from sitefold._client.blocking import build as build, fetch as fetch
    from sitefold._client.chunks import chunks as chunks
    from sitefold._client.client import Client as Client
    from sitefold._client.extraction import extract as extract, html_to_markdown as html_to_markdown
    from sitefold._client.llms_txt import generate_llms_txt as generate_llms_txt
    from sitefold._client.tool_schemas import (
        RETRIEVE_TOOL as RETRIEVE_TOOL,
        as_anthropic_tool as as_anthropic_tool,
        as_openai_tool as as_openai_tool,
    )
    from sitefold._formats.robots import parse_robots as parse_robots
    from sitefold._jobs.crawl import Crawl as Crawl, CrawledPage as CrawledPage
    from sitefold._mirror.catch_up import Change as Change, changes as changes
    from sitefold._mirror.search import search as search
    from sitefold._model.document import Document as Document
    from sitefold._model.errors import (
        AddressError as AddressError,
        BuildError as BuildError,
        ExtractionError as ExtractionError,
        FetchError as FetchError,
        MissingExtraError as MissingExtraError,
        ModelError as ModelError,
        PageError as PageError,
        PolicyError as PolicyError,
        SitefoldError as SitefoldError,
        StateError as StateError,
        UsageError as UsageError,
    )
    from sitefold._model.hooks import AiContext as AiContext, AiHint as AiHint
    from sitefold._model.policy import Policy as Policy
    from sitefold._model.reasons import Reason as Reason
    from sitefold._model.report import (
        CrawlError as CrawlError,
        Outcome as Outcome,
        Report as Report,
    )
    from sitefold._model.retrieval import Retrieval as Retrieval
    from sitefold._model.settings import Settings as Settings
    from sitefold._model.snapshot import Snapshot as Snapshot
    from sitefold._search.index import Hit as Hit

__version__ = VERSION

_NAMES_BY_MODULE = {
    "_client.blocking": ("build", "fetch"),
    "_client.chunks": ("chunks",),
    "_client.client": ("Client",),
    "_client.llms_txt": ("generate_llms_txt",),
    "_client.extraction": ("extract", "html_to_markdown"),
    "_formats.robots": ("parse_robots",),
    "_jobs.crawl": ("Crawl", "CrawledPage"),
    "_model.document": ("Document",),
    "_model.errors": (
        "AddressError",
        "BuildError",
        "ExtractionError",
        "FetchError",
        "MissingExtraError",
        "ModelError",
        "PageError",
        "PolicyError",
        "SitefoldError",
        "StateError",
        "UsageError",
    ),
    "_model.hooks": ("AiContext", "AiHint"),
    "_model.policy": ("Policy",),
    "_model.reasons": ("Reason",),
    "_model.report": ("CrawlError", "Outcome", "Report"),
    "_model.settings": ("Settings",),
    "_model.retrieval": ("Retrieval",),
    "_model.snapshot": ("Snapshot",),
    "_client.tool_schemas": ("RETRIEVE_TOOL", "as_anthropic_tool", "as_openai_tool"),
    "_mirror.catch_up": ("Change", "changes"),
    "_mirror.search": ("search",),
    "_search.index": ("Hit",),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'sitefold' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"sitefold.{_MODULE_OF[name]}"), name)
        return value
