"""Looking a name up in the table that a package's manual has of its public names."""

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
        name = asked.strip("` ").partition("(")[0].replace("#", ".")
        if name in self._addresses:
            return {name: self._addresses[name]}
        if found := self._ending_in(name):
            return found
        # Code names a module or an object as it likes: np.argsort, res.download.
        head, _, rest = name.partition(".")
        return self._ending_in(rest) if rest and not self._knows(head) else {}

    def near(self, asked: str) -> list[str]:
        owner, _, last = asked.rpartition(".")
        siblings = tuple(f"{name}." for name in self.find(owner)) if owner else ()
        names = (name for name in self._addresses if name.startswith(siblings or ""))
        by_last = {name.rpartition(".")[2]: name for name in reversed(list(names))}
        return [by_last[name] for name in get_close_matches(last[:200], by_last, _MOST_SUGGESTED)]

    def _ending_in(self, name: str) -> dict[str, list[str]]:
        ending = f".{name}"
        found: dict[str, str] = {}
        for known in self._addresses:
            if known.endswith(ending) or known == name:
                found.setdefault(self._addresses[known][0], known)
        return {known: self._addresses[known] for known in found.values()}

    def _knows(self, head: str) -> bool:
        """Whether it is a class or a package, whose members are all in the table."""
        starts = f"{head}."
        return head[:1].isupper() or any(name.startswith(starts) for name in self._addresses)
