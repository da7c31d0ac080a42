"""What goes to a model, and what can come back."""

from enum import Enum, auto
from typing import NamedTuple

from sitefold._model.errors import ModelError


class Prompt(NamedTuple):
    system: str
    user: str
    max_tokens: int


class Reply(NamedTuple):
    text: str
    cut_short: bool
    was_stopped: bool
    """By a filter, a refusal or an error, whatever text came before."""
    input_tokens: int
    output_tokens: int


class Trouble(Enum):
    REQUEST = auto()
    """This request will never work, but others may."""
    REJECTED = auto()
    """A 400, which may be about the page or about what every request holds."""
    FORBIDDEN = auto()
    """A 403, which a filter sends about one page and a provider about the key."""
    PASSING = auto()
    RATE_LIMIT = auto()
    UNREACHABLE = auto()
    SETUP = auto()
    """The key, the quota or the model's name is wrong, so no request will work."""


class CallError(ModelError):
    def __init__(self, message: str, trouble: Trouble, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.trouble = trouble
        self.retry_after = retry_after
