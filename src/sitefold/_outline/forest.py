"""A tree built from parent links that may conflict. The first link wins, and cycles are refused."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from sitefold._model.outline import OutlineNode

MAX_DEPTH = 8


class GroupLabel(NamedTuple):
    """A group that is not a page. `anchor` tells apart groups that share a title."""

    title: str
    anchor: str


Key = str | GroupLabel
"""A page's URL, or a label."""

Namer = Callable[[Key, tuple[OutlineNode, ...]], OutlineNode]
"""Makes the node for a key that has these children."""

ROOT = GroupLabel("", "")


class Forest:
    def __init__(self, home: str) -> None:
        self._home = home
        self._parents: dict[Key, Key] = {home: ROOT}
        # Only for nodes with children, which are few.
        self._shortcuts: dict[Key, Key] = {}
        self._branching: set[Key] = set()

    def parent(self, key: Key) -> Key | None:
        return self._parents.get(key)

    def has_children(self, key: Key) -> bool:
        return key in self._branching

    def is_under(self, key: Key, group: Key) -> bool:
        for _ in range(MAX_DEPTH):
            if (key := self._parents.get(key, ROOT)) in (group, ROOT):
                break
        return key == group

    def place(self, child: Key, parent: Key) -> bool:
        """Put `child` under `parent`, unless it has a parent already or is an ancestor of it."""
        if parent == self._home:
            parent = ROOT
        if child in self._parents or self.top(parent) == child:
            return False
        self._parents[child] = parent
        self._branching.add(parent)
        return True

    def top(self, key: Key) -> Key:
        """ROOT, or the highest node above `key` that has no place yet."""
        passed = []
        while key in self._parents:
            passed.append(key)
            key = self._shortcuts.get(key) or self._parents[key]
        for node in filter(self._branching.__contains__, passed):
            self._shortcuts[node] = key
        return key

    def freeze(
        self,
        pages: Iterable[str],
        orders: Iterable[Sequence[Key]],
        fronts: Container[Key],
        node: Namer,
    ) -> list[OutlineNode]:
        """The top-level nodes. After `fronts`, siblings follow `orders` and then `pages`.

        The forest is used up.
        """
        parents = self._shallow_parents(pages)
        children: dict[Key, list[Key]] = defaultdict(list)
        for child, parent in parents.items():
            children[parent].append(child)
        runs = _sibling_runs(orders, parents)
        # A large site has no room for these and the nodes at once.
        del parents
        self._parents.clear()

        # Pages that nothing orders gather at the end, instead of between the sections.
        children[ROOT].sort(key=lambda key: key not in children)
        for parent, keys in children.items():
            keys[:] = sorted(_merged(runs.pop(parent, []), keys), key=lambda k: k not in fronts)
        return list(_nodes(ROOT, children, node))

    def _shallow_parents(self, pages: Iterable[str]) -> dict[Key, Key]:
        """The parent of each page and of each label above one. Too deep a node moves up."""
        parents: dict[Key, Key] = {}
        depths: dict[Key, int] = {ROOT: 0}
        for page in pages:
            key: Key = page
            path = []
            while key not in depths:
                path.append(key)
                key = self._parents.get(key, ROOT)
            for child in reversed(path):
                parent = key if depths[key] < MAX_DEPTH else parents[key]
                depths[child] = depths[parent] + 1
                if isinstance(child, str) or depths[child] < MAX_DEPTH:
                    parents[child] = parent
                    key = child
                else:
                    del depths[child]
            if page not in self._branching:
                depths.pop(page, None)
        return parents


def _nodes(parent: Key, children: dict[Key, list[Key]], node: Namer) -> tuple[OutlineNode, ...]:
    return tuple(node(key, _nodes(key, children, node)) for key in children.pop(parent, ()))


def _sibling_runs(
    orders: Iterable[Sequence[Key]], parents: dict[Key, Key]
) -> dict[Key, list[list[Key]]]:
    """Each parent's children, in the sequence of each order. A key also orders its ancestors."""
    runs: dict[Key, list[list[Key]]] = defaultdict(list)
    for order in orders:
        seen: set[Key] = set()
        own: dict[Key, list[Key]] = defaultdict(list)
        for key in order:
            while key in parents and key not in seen:
                seen.add(key)
                own[parents[key]].append(key)
                key = parents[key]
        for parent, run in own.items():
            if len(run) > 1:
                runs[parent].append(run)
    return runs


def _merged(runs: list[list[Key]], keys: list[Key]) -> list[Key]:
    """Merge several orders. A later one only inserts its new keys next to those already known."""
    if not runs:
        return keys
    order = _Chain()
    # A run that shares no key with the others may do so once they are all in.
    apart = [run for run in runs if not order.weave(run)]
    for run in apart:
        if not order.weave(run):
            order.append(run)
    order.append(keys)
    return order.keys()


class _Chain:
    """A circular linked list of keys, with ROOT as its sentinel."""

    def __init__(self) -> None:
        self._next: dict[Key, Key] = {ROOT: ROOT}
        self._previous: dict[Key, Key] = {ROOT: ROOT}

    def weave(self, run: list[Key]) -> bool:
        known = next((key for key in run if key in self._next), None)
        if known is None and len(self._next) > 1:
            return False
        self._insert(run, self._previous[known or ROOT])
        return True

    def append(self, run: list[Key]) -> None:
        self._insert([key for key in run if key not in self._next], self._previous[ROOT])

    def keys(self) -> list[Key]:
        keys, key = [], self._next[ROOT]
        while key != ROOT:
            keys.append(key)
            key = self._next[key]
        return keys

    def _insert(self, run: list[Key], after: Key) -> None:
        for key in run:
            if key not in self._next:
                following = self._next[after]
                self._next[after], self._next[key] = key, following
                self._previous[following], self._previous[key] = key, after
            after = key
