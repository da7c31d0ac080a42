"""The errors that sitefold raises. A message names the cause and the remedy."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from sitefold._model.reasons import Reason

if TYPE_CHECKING:
    from sitefold._model.snapshot import Snapshot


class SitefoldError(Exception):
    """The root of all the others."""


class UsageError(SitefoldError):
    """An argument or setting is wrong."""


class MissingExtraError(UsageError):
    """An optional dependency is not installed."""


class PageError(SitefoldError):
    """One URL gave no document. After a redirect, `url` is the hop that failed."""

    def __init__(self, message: str, reason: Reason, url: str = "") -> None:
        # All three are in `args`, so the error survives the trip from a worker process.
        super().__init__(message, reason, url)
        self.reason = reason
        self.url = url
        self.reply: Snapshot | None = None
        """The response, if it had an error status or an unsupported type."""

    def __str__(self) -> str:
        return str(self.args[0])


class PolicyError(PageError):
    """robots.txt, a usage preference or the crawl's scope forbids the URL."""


class AddressError(PolicyError):
    """The URL leads to a private address."""


class FetchError(PageError):
    """The request failed, or the server refused it."""


class ExtractionError(PageError):
    """The response could not be turned into a document."""


class BuildError(SitefoldError):
    """A build published nothing."""


class StateError(SitefoldError):
    """The state database is damaged, locked or too new."""


class ModelError(SitefoldError):
    """A language model gave no answer."""


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Raise, with the command that installs `extra`, unless its `module` is present."""
    if find_spec(module) is None:
        from sitefold._model.installation import install_command

        raise MissingExtraError(f"{purpose} needs the {extra} extra: {install_command(extra)}")
