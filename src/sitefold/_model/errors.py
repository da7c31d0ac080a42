"""Every error that sitefold raises. A message names the cause and the remedy.

SitefoldError
    UsageError            wrong arguments or settings
        MissingExtraError
    PageError             one URL gave no document; `reason` says why
        PolicyError       robots.txt, a usage preference or the crawl's scope forbids it
            AddressError  it leads to a private address
        FetchError
        ExtractionError
    BuildError            a build published nothing
        CrawlError        the same, with each URL's outcome; defined beside Report
    StateError            the state database is damaged, locked or too new
    ModelError            a language model gave no answer
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from sitefold._model.reasons import Reason

if TYPE_CHECKING:
    from sitefold._model.snapshot import Snapshot


class SitefoldError(Exception):
    pass


class UsageError(SitefoldError):
    pass


class MissingExtraError(UsageError):
    pass


class PageError(SitefoldError):
    """`url` is the hop at which it went wrong, which after a redirect is not the one asked for."""

    def __init__(self, message: str, reason: Reason, url: str = "") -> None:
        # All three are in `args`, so the error survives the trip from a worker process.
        super().__init__(message, reason, url)
        self.reason = reason
        self.url = url
        self.reply: Snapshot | None = None
        """The site's answer, if that was a failure or of a type that is not read."""

    def __str__(self) -> str:
        return str(self.args[0])


class PolicyError(PageError):
    pass


class AddressError(PolicyError):
    pass


class FetchError(PageError):
    pass


class ExtractionError(PageError):
    pass


class BuildError(SitefoldError):
    pass


class StateError(SitefoldError):
    pass


class ModelError(SitefoldError):
    pass


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Raise the one-line remedy unless `module`, which `extra` installs, is present."""
    if find_spec(module) is None:
        from sitefold._model.installation import install_command

        raise MissingExtraError(f"{purpose} needs the {extra} extra: {install_command(extra)}")
