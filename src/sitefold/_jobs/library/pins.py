"""The manuals that belong to a project: those of the versions that it has installed."""

import re
from collections.abc import Collection, Mapping, Sequence

from sitefold._jobs.library.names import Label, is_within, named_in
from sitefold._jobs.library.record import ManualRecord
from sitefold._packages.package import Package, plain_name
from sitefold._packages.project import Dependency

# A label's version has at most 64 characters, and may end in +pypi.
_LONGEST_VERSION = 59


def label_of(package: Package, manuals: Mapping[Label, ManualRecord]) -> Label:
    """PyPI and npm may each have a package of one name and version, as with redis."""
    # "react": "npm:@preact/compat" must not replace the manual of another project's React.
    version = "+".join(filter(None, (package.version, package.alias_of.removeprefix("@"))))
    version = re.sub(r"[^a-z0-9._+-]", "-", version.lower())[:_LONGEST_VERSION].strip("._-")
    label = Label(package.name.lower(), version)
    apart = label._replace(version=f"{label.version}+{package.registry}")
    is_taken = label in manuals and manuals[label].registry not in ("", package.registry)
    return apart if is_taken or apart in manuals else label


class Pins:
    def __init__(
        self, dependencies: Sequence[Dependency], manuals: Mapping[Label, ManualRecord]
    ) -> None:
        self.own: list[Label] = []
        """For each dependency that has a manual, the one that fits it best."""
        self._lacking: list[Label] = []
        self._installed: dict[str, list[str]] = {}
        for name, package, _ in dependencies:
            labels = [
                label
                for label, record in manuals.items()
                if plain_name(label.name) == plain_name(name)
                and not (package and record.registry not in ("", package.registry))
            ]
            if package:
                version = label_of(package, manuals).version
                self._installed.setdefault(plain_name(name), []).append(version)
                labels.sort(key=lambda label: (label.version != version, not self._fits(label)))
            self.own += labels[:1]
            self._lacking += [] if labels else [Label(name)]
        self.is_synced = any(manuals[label].registry for label in self.own)

    def first(self, labels: Collection[Label]) -> list[Label]:
        """By name, with the project's version before the others."""
        return sorted(labels, key=lambda label: (plain_name(label.name), label not in self.own))

    def lacks(self, name: str) -> bool:
        return plain_name(name) in (plain_name(label.name) for label in self._lacking)

    def lacking_in(self, query: str) -> list[str]:
        """A warning for each dependency that the query names and that has no manual."""
        return [no_manual(label.name) for label in named_in(query, self._lacking)[0]]

    def mismatch(self, label: Label) -> list[str]:
        """A warning if the manual is of another version than the project has."""
        installed = self._installed.get(plain_name(label.name))
        if not installed or not label.version or self._fits(label):
            return []
        return [
            f"This project has {label.name} {' and '.join(installed)}, and this manual is of "
            f"{label.version}.{' Run sitefold sync.' * (label in self.own)}"
        ]

    def _fits(self, label: Label) -> bool:
        return any(is_within(v, label.version) for v in self._installed[plain_name(label.name)])


def no_manual(name: str) -> str:
    return f"{name} is a dependency of this project, but has no manual. Run sitefold sync."
