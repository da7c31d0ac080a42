"""Looks a name up in a package manual's table of public names."""

from difflib import get_close_matches
from pathlib import Path

import msgspec

from sitefold._mirror.mirror import Mirror

NAMES_FILE = "names.json"

_MOST_SUGGESTED = 8


class PublicNames:
    """Empty for a manual of another kind."""

    def __init__(self, folder: Path) -> None:
        file = Mirror(folder.resolve()).file(NAMES_FILE)
        content = file.read_bytes() if file else b"{}"
        self._addresses = msgspec.json.decode(content, type=dict[str, list[str]])

    def find(self, asked: str) -> dict[str, list[str]]:
        """The names that may be meant, the likeliest first, each with its addresses."""
        name = _bare(asked)
        return {name: self._addresses[name]} if name in self._addresses else self._ending_in(name)

    def guess(self, asked: str) -> dict[str, list[str]]:
        """Match without the first part, which may be a local name: np.argsort, res.download."""
        head, _, rest = _bare(asked).partition(".")
        # A class's members are all in the table, and so are those of a module.
        owner = f".{head}."
        is_known = head[:1].isupper() or any(owner in f".{name}." for name in self._addresses)
        return self._ending_in(rest) if rest and not is_known else {}

    def near(self, asked: str) -> list[str]:
        owner, _, last = _bare(asked).rpartition(".")
        ending = f".{owner.rpartition('.')[2]}.{last}".casefold()
        if alike := [name for name in self._addresses if f".{name}".casefold().endswith(ending)]:
            return alike[:_MOST_SUGGESTED]
        owners = list(self.find(owner)) if owner else []
        siblings = tuple(f"{name}." for name in owners)
        names = (name for name in self._addresses if name.startswith(siblings or ""))
        by_last = {name.rpartition(".")[2]: name for name in reversed(list(names))}
        nearest = get_close_matches(last[:200], by_last, _MOST_SUGGESTED)
        return [by_last[name] for name in nearest] or owners[:1]

    def _ending_in(self, name: str) -> dict[str, list[str]]:
        ending = f".{name}"
        found: dict[str, str] = {}
        for known in self._addresses:
            if f".{known}".endswith(ending):
                found.setdefault(self._addresses[known][0], known)
        return {known: self._addresses[known] for known in found.values()}


def _bare(asked: str) -> str:
    return asked.strip("` ").partition("(")[0].replace("#", ".")
