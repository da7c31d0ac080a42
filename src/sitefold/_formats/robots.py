"""robots.txt as RFC 9309 defines it, with Crawl-delay, Sitemap and usage preferences."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import unquote_to_bytes

from sitefold._formats.signals import USAGE_FIELDS, parse_signals, strictest
from sitefold._model.policy import RobotsRule
from sitefold._model.text import one_line
from sitefold._model.urls import normalise_url

MAX_ROBOTS_BYTES = 512 << 10

_BOM = re.compile(rb"\xef(?:\xbb\xbf?)?")
_RECORD = re.compile(r"[ \t]*([A-Za-z-]+)(?:[ \t]*:|[ \t])([^#]*)")
_PRODUCT = re.compile(r"\*(?!\S)|[A-Za-z_-]*")
_SECONDS = re.compile(r"\d{1,9}(?:\.\d+)?|\.\d+")
_AUTHORITY = re.compile(r"(?:[A-Za-z][\w+.-]*:)?//[^/?#]*")
_ESCAPED_DELIMITER = re.compile(r"%(2F|3F|25)", re.IGNORECASE)


class _Pattern:
    """A rule's path. Matching never backtracks, so no pattern can make it slow."""

    def __init__(self, text: str) -> None:
        self._anchored = text.endswith("$")
        pieces = _slashes_in_query(text.removesuffix("$")).split("*")
        self._head, *self._rest = map(_octets, pieces)
        self.length = len(self._head) + sum(len(piece) + 1 for piece in self._rest) + self._anchored

    def matches(self, target: bytes) -> bool:
        if not target.startswith(self._head):
            return False
        position = len(self._head)
        for piece in self._rest:
            position = target.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        if not self._anchored:
            return True
        return target.endswith(self._rest[-1]) if self._rest else position == len(target)


class _Usage(NamedTuple):
    line: str
    name: str
    pattern: _Pattern
    signals: dict[str, str]


@dataclass
class _Group:
    agents: dict[str, int] = field(default_factory=dict)
    """Each agent, with the number of `delays` that were stated before it was named."""
    rules: list[RobotsRule] = field(default_factory=list)
    usage: list[_Usage] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)


class AgentRules:
    """All that a robots.txt says to one agent."""

    def __init__(self, rules: Iterable[RobotsRule], usage: list[_Usage], delay: float) -> None:
        self.crawl_delay = delay
        self.usage_lines = tuple(dict.fromkeys(entry.line for entry in usage))
        self._usage = usage
        self._rules = sorted(
            ((_Pattern(rule.pattern), rule) for rule in rules if rule.pattern),
            key=lambda entry: (-entry[0].length, entry[1].type != "allow"),
        )

    def lines(self) -> list[str]:
        rules = (f"{rule.type.title()}: {rule.pattern}" for _, rule in self._rules)
        delay = [f"Crawl-delay: {self.crawl_delay:f}"] if self.crawl_delay else []
        return [*rules, *delay, *self.usage_lines]

    def match(self, url: str) -> RobotsRule | None:
        """The rule that decides: the longest, and in a tie the one that allows."""
        if not self._rules or (targets := _targets(url))[0] == b"/robots.txt":
            return None
        for pattern, rule in self._rules:
            for target in targets:
                if pattern.matches(target):
                    return rule
        return None

    def signals(self, url: str) -> dict[str, str]:
        """The usage preferences for a URL. Of each field, the longest path counts."""
        if not self._usage:
            return {}
        targets = _targets(url)
        matching = [entry for entry in self._usage if any(map(entry.pattern.matches, targets))]
        matching.sort(key=lambda entry: entry.pattern.length)
        longest = {
            (entry.name, key): entry.pattern.length for entry in matching for key in entry.signals
        }
        return strictest(
            (key, value)
            for entry in matching
            for key, value in entry.signals.items()
            if entry.pattern.length == longest[entry.name, key]
        )


class RobotsFile:
    def __init__(
        self, groups: Iterable[_Group] = (), sitemaps: Iterable[str] = (), *, is_empty: bool = True
    ) -> None:
        self.sitemaps = tuple(dict.fromkeys(sitemaps))
        self.is_empty = is_empty
        """No line of the file was a known record."""
        self._groups = list(groups)
        self._by_product: dict[str, AgentRules] = {}

    def allows(self, url: str, agent: str) -> bool:
        """`agent` is a product token, or a User-Agent header that starts with one."""
        rule = self.rules_for(agent).match(url)
        return rule is None or rule.type == "allow"

    def rules_for(self, agent: str) -> AgentRules:
        product = product_token(agent).lower()
        if product not in self._by_product:
            self._by_product[product] = self._merge(product)
        return self._by_product[product]

    def text_for(self, agent: str) -> str:
        """A robots.txt that tells everyone what this one tells the agent; empty if nothing."""
        lines = [*self.rules_for(agent).lines(), *(f"Sitemap: {url}" for url in self.sitemaps)]
        return "\n".join(["User-agent: *", *lines]) if lines else ""

    @property
    def names_an_agent(self) -> bool:
        return any(group.agents for group in self._groups)

    def _merge(self, product: str) -> AgentRules:
        """All groups for the agent count as one. Those for "*" apply only if it has none."""
        is_named = product and any(product in group.agents for group in self._groups)
        name = product if is_named else "*"
        groups = [group for group in self._groups if name in group.agents]
        # A preference above the first User-agent line can only be meant for everyone.
        ungrouped = [group for group in self._groups if not group.agents]
        delays = [delay for group in groups for delay in group.delays[group.agents[name] :][:1]]
        return AgentRules(
            (rule for group in groups for rule in group.rules),
            [entry for group in ungrouped + groups for entry in group.usage],
            max(delays, default=0.0),
        )


def product_token(agent: str) -> str:
    found = _PRODUCT.match(agent.strip())
    return found[0] if found else ""


def parse_robots(body: bytes | str, url: str | None = None) -> RobotsFile:
    """Read a robots.txt, up to 512 KiB. Relative sitemaps resolve against `url`."""
    groups, sitemaps, is_empty = [_Group()], [], True
    for number, name, value in _records(body):
        group = groups[-1]
        if name == "user-agent":
            if group.rules or group.usage or not group.agents:
                groups.append(group := _Group())
            group.agents.setdefault(product_token(value).lower(), len(group.delays))
        elif name in ("allow", "disallow"):
            verb: Literal["allow", "disallow"] = "allow" if name == "allow" else "disallow"
            group.rules.append(RobotsRule(verb, value, number))
        elif name in USAGE_FIELDS:
            group.usage.append(_usage(name, value))
        elif name == "crawl-delay" and (seconds := _SECONDS.match(value)):
            group.delays.append(float(seconds[0]))
        elif name == "sitemap" and value and (sitemap := normalise_url(value, url)):
            sitemaps.append(sitemap)
        else:
            continue
        is_empty = False
    return RobotsFile(groups, sitemaps, is_empty=is_empty)


def _records(body: bytes | str) -> Iterable[tuple[int, str, str]]:
    data = body.encode(errors="replace") if isinstance(body, str) else body
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        # Notepad's "Unicode". Reading it as UTF-8 would find no rule and allow everything.
        data = data.decode("utf-16", "replace").encode()
    start = bom.end() if (bom := _BOM.match(data)) else 0
    lines = data[start:MAX_ROBOTS_BYTES].splitlines()
    if len(data) > MAX_ROBOTS_BYTES:
        # Half a rule would match more than its author wrote.
        del lines[-1]
    for number, line in enumerate(lines, 1):
        if record := _RECORD.match(line.decode(errors="backslashreplace")):
            yield number, record[1].lower(), record[2].strip(" \t")


def _usage(name: str, value: str) -> _Usage:
    value = one_line(value)
    path, _, preferences = value.partition(" ") if value.startswith("/") else ("", "", value)
    return _Usage(f"{name.title()}: {value}", name, _Pattern(path), parse_signals(preferences))


def _targets(url: str) -> tuple[bytes, ...]:
    """The path and query, in each spelling that a rule may have."""
    authority = _AUTHORITY.match(url)
    target = url[authority.end() if authority else 0 :].partition("#")[0]
    if not target.startswith("/"):
        target = f"/{target}"
    plain = _slashes_in_query(target)
    return (_octets(target),) if plain == target else (_octets(plain), _octets(target))


def _slashes_in_query(text: str) -> str:
    """In a query, unlike a path, "%2F" and "/" are the same."""
    path, mark, query = text.partition("?")
    return path + mark + query.replace("%2F", "/").replace("%2f", "/")


def _octets(text: str) -> bytes:
    """Percent-decodes, except for %2F, %3F and %25, which would turn into delimiters."""
    if "%" in text:
        text = _ESCAPED_DELIMITER.sub(lambda escape: f"%25{escape[1].upper()}", text)
    return unquote_to_bytes(text.encode(errors="replace"))
