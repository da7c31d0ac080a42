"""What one page says about the shape of its site."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Navigation:
    previous: str | None = None
    next: str | None = None
    up: str | None = None
