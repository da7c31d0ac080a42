"""Whether to request a URL: one ordered table of rules. The first that holds decides."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple
from urllib.parse import unquote

from sitefold._crawl.caution import Caution
from sitefold._crawl.chains import MAX_REPEATS, Chains
from sitefold._crawl.frontier import Target
from sitefold._crawl.scope import Scope
from sitefold._model.fingerprint import label_key
from sitefold._model.kinds import names_a_download
from sitefold._model.links import ACTING, LinkNotes, LinkSign
from sitefold._model.reasons import Reason
from sitefold._model.settings import Settings
from sitefold._model.url_secrets import named_keys_in_path, secrets_in
from sitefold._model.urls import target_of
from sitefold._outline.variants import Variants
from sitefold._software import actions
from sitefold._software.known import software_named
from sitefold._software.url_kinds import (
    UrlKind,
    is_next_page,
    kind_of,
    pattern_of,
    satellite_pattern,
)
from sitefold._store.records import Copy


class Link(NamedTuple):
    """A URL, and how the crawl found it."""

    target: Target
    notes: LinkNotes = LinkNotes()
    """The link notes of `page`, or else of the start page."""
    page: Copy | None = None
    sign: LinkSign | None = None
    in_content: bool = False
    is_listed: bool = False
    """The user, a sitemap or a feed names it."""

    @property
    def url(self) -> str:
        return self.target.url

    @property
    def address(self) -> str:
        """The URL that would be sent, which has no "#/" route."""
        return self.target.url.partition("#")[0]

    @property
    def on_manual(self) -> bool:
        return self.notes.is_manual and "?" not in self.address

    @property
    def satellite(self) -> str:
        page = self.page
        return satellite_pattern(self.url, page.url, label_key(page.heading)) if page else ""


def links_of(page: Copy, onward: Target, places: Iterable[int]) -> Iterator[Link]:
    """The page's links at these indexes. `onward` is the template for their targets."""
    signs, in_content = dict(page.link_notes.signs), set(page.link_notes.in_content)
    for place in places:
        url = page.links[place]
        # A "Delete" label on a link to "#/delete" describes the route, which is never sent.
        sign = signs.get(url) if "#" not in url or signs.get(url) in ACTING else None
        yield Link(onward._replace(url=url), page.link_notes, page, sign, place in in_content)


class Step(Enum):
    REQUEST = "requested"
    SAMPLE = "sampled"
    """Request the first few URLs of its pattern, and the rest if those yield pages."""
    PUT_OFF = "put off"
    """Sample it after all other pages, to see whether it leads to any more."""
    HOLD = "held"
    """Skip it, unless another link or a sitemap shows it to be a page."""
    REFUSE = "refused"
    FAIL = "failed"


class Ruling(NamedTuple):
    rule: str
    step: Step
    reason: Reason
    why: str
    """For a sample, its pattern."""

    @property
    def detail(self) -> str:
        return f"{self.why} [{self.rule}]" if self.why else ""


_ENDLESS_WHY = f"{MAX_REPEATS} pages before it differ only in numbers"
ENDLESS = Ruling("numbered-chain", Step.HOLD, Reason.TRAP, _ENDLESS_WHY)
_ORDINARY = Ruling("page", Step.REQUEST, Reason.PUBLISHED, "")


@dataclass
class Rules:
    settings: Settings
    scope: Scope
    has_login: bool = False
    is_folder: bool = False
    variants: Variants | None = None
    chains: Chains = field(default_factory=Chains)

    def __post_init__(self) -> None:
        self.caution = Caution(self.settings.crawl.include_patterns)

    def decide(self, link: Link) -> Ruling:
        if reason := self.scope.refusal(link.url):
            return Ruling("scope", Step.REFUSE, reason, "")
        return self._first(_TABLE, link) or _ORDINARY

    def harm(self, link: Link) -> Ruling | None:
        """Apply only the rules that keep a crawl from changing the site."""
        return self._first(_HARM, link)

    def of_redirect(self, asked: str, url: str, notes: LinkNotes = LinkNotes()) -> Reason | None:  # noqa: B008
        """Refuse a redirect whose target trips a harm rule that the requested URL did not."""
        now, before = (self.harm(Link(Target(one, 0), notes)) for one in (url, asked))
        is_unknown = now and now.rule == "unknown-query"
        return now.reason if now and now != before and not is_unknown else None

    def _first(self, table: "tuple[Rule, ...]", link: Link) -> Ruling | None:
        for name, step, reason, applies, test in table:
            if applies(self, link) and (why := test(self, link)):
                return Ruling(name, step, reason, why if isinstance(why, str) else "")
        return None


Test = Callable[[Rules, Link], object]


class Rule(NamedTuple):
    name: str
    step: Step
    reason: Reason
    applies: Test
    test: Test
    """True, or a text for the report, if the rule holds."""


# When a rule applies


def _always(rules: Rules, link: Link) -> bool:
    return True


def _logged_in(rules: Rules, link: Link) -> bool:
    return rules.has_login and not rules.is_folder


def _may_act(rules: Rules, link: Link) -> bool:
    """Without a login, a URL that --keep or a sitemap names is trusted."""
    is_named = link.is_listed or rules.scope.spells_out(link.url)
    return not rules.is_folder and (rules.has_login or not is_named)


def _unlisted_login(rules: Rules, link: Link) -> bool:
    return _logged_in(rules, link) and not link.is_listed


def _unkept(rules: Rules, link: Link) -> bool:
    return not (rules.is_folder or rules.scope.keeps(link.url))


def _unbounded(rules: Rules, link: Link) -> bool:
    """Chains and samples apply only to plain links, and only without --max-depth."""
    is_bounded = rules.settings.crawl.max_depth is not None
    return link.page is not None and not is_bounded and _unkept(rules, link)


# Scope


def _other_variant(rules: Rules, link: Link) -> bool:
    return rules.variants is not None and rules.variants.excludes(link.url)


def _file_in_folder(rules: Rules, link: Link) -> bool:
    return rules.is_folder and names_a_download(link.url)


def _too_deep(rules: Rules, link: Link) -> bool:
    most = rules.settings.crawl.max_depth
    return most is not None and link.target.depth > most


# Links that could change the site


def _acting_url(rules: Rules, link: Link) -> str:
    return actions.action_in(link.address)


def _guarded(rules: Rules, link: Link) -> str:
    is_article = actions.is_static(link.address) and actions.is_for_reading(link.address)
    if link.sign is LinkSign.SIGN_OUT and not is_article:
        return "it logs out"
    return "it asks for confirmation, or carries a token" if link.sign is LinkSign.CONFIRMED else ""


def _form_method(rules: Rules, link: Link) -> str:
    return "a script sends it as a form" if link.sign is LinkSign.METHOD else ""


def _button(rules: Rules, link: Link) -> str:

    names = [name.strip("_") for name in actions.names_in(link.address)] if link.sign else []
    match link.sign:
        case LinkSign.NOFOLLOW:
            is_button = any(map(actions.may_be_command, names[-2:]))
        case LinkSign.CONTROL:
            is_button = any(map(actions.is_command, names))
        case LinkSign.COMMAND:
            # /cli/delete may be a page about the command, whereas /delete/kiln runs it.
            is_button = any(map(actions.is_command, names[:-1]))
        case _:
            is_button = link.sign is LinkSign.TRIGGER
    is_page = link.on_manual or actions.is_static(link.address)
    return "it is a button that gives a command" if is_button and not is_page else ""


def _login_secret(rules: Rules, link: Link) -> str:
    # A site that lies under /token/KEY/ has that key in every link.
    source = link.page.url if link.page else link.address
    is_new = any(key not in source for key in named_keys_in_path(link.address))
    return "it carries a key" if is_new or secrets_in(link.address) else ""


def _login_url(rules: Rules, link: Link) -> str:
    logs_out = actions.is_logout_url(link.address) and not link.on_manual
    return "it logs out" if logs_out else actions.possible_action_in(link.address)


def _login_label(rules: Rules, link: Link) -> str:
    url = link.address
    if link.sign is LinkSign.CONTROL and not actions.is_static(url):
        return "it is a button that gives a command"
    is_document = actions.is_document(url) and "?" not in url
    is_page = link.on_manual or is_document or actions.names_a_wiki_page(url)
    return "its label is a command" if link.sign is LinkSign.COMMAND and not is_page else ""


def _login_path(rules: Rules, link: Link) -> str:
    return "" if link.on_manual else rules.caution.of_path(link.address, link.sign)


def _login_tool(rules: Rules, link: Link) -> str:
    is_in_frame = not (link.in_content or link.on_manual)
    return rules.caution.of_tool(link.satellite) if is_in_frame else ""


def _acting_query(rules: Rules, link: Link) -> str:
    return rules.caution.of_acting_query(link.address)


def _unknown_query(rules: Rules, link: Link) -> str:
    is_paging = link.page is not None and is_next_page(link.address, link.page.url)
    return "" if is_paging else rules.caution.of_query(link.address)


# What the site says


def _known_tool(rules: Rules, link: Link) -> str:
    name, prefix = link.notes.software, link.notes.tool_prefix
    if not name:
        return ""
    target = target_of(link.url)
    has_prefix = prefix and re.search(f"[/=]{re.escape(prefix)}", unquote(target))
    is_tool = has_prefix or re.search(software_named(name).tools, target)
    return f"a tool of {name}" if is_tool else ""


def _nofollow(rules: Rules, link: Link) -> str:
    if link.page is None or rules.settings.policy.robots == "ignore":
        return ""
    return link.page.url if link.page.nofollow or link.sign is LinkSign.NOFOLLOW else ""


# Chains


def _numbered_chain(rules: Rules, link: Link) -> str:
    return ENDLESS.why if rules.chains.is_endless(link.target) else ""


def _echo(rules: Rules, link: Link) -> str:
    is_echo = link.page and rules.chains.is_echo(link.page, link.address)
    return "the same page keeps answering at new URLs" if is_echo else ""


def _limit_of_repeats(rules: Rules, link: Link) -> str:
    return _limit(rules, link) if link.target.repeats > 1 else ""


def _limit(rules: Rules, link: Link) -> str:
    return rules.chains.passed_limit(link.target)


# Guesses


def _download(rules: Rules, link: Link) -> str:
    return pattern_of(link.url) if names_a_download(link.url) else ""


def _manual_page(rules: Rules, link: Link) -> bool:
    return link.on_manual and "#" not in link.url


def _route(rules: Rules, link: Link) -> str:
    """The same route on many pages, such as "#/signup", opens a dialog and is no page."""
    return "*#" + link.url.partition("#")[2] if "#" in link.url else ""


def _later_page(rules: Rules, link: Link) -> bool:
    """Never sample ?page=N: any of them may link to new posts, or hold a thread's end."""
    return kind_of(link.url) is UrlKind.PAGING


def _listing(rules: Rules, link: Link) -> str:
    return (link.satellite or pattern_of(link.url)) if kind_of(link.url) else ""


def _satellite(rules: Rules, link: Link) -> str:
    return link.satellite


def _query(rules: Rules, link: Link) -> str:
    """A query, or a namespace such as "Talk:", may select a tool and not a page."""
    return pattern_of(link.url) if re.search(r"[?:]|%3A", target_of(link.url)) else ""


_HARM = (
    Rule("acting-url", Step.REFUSE, Reason.ACTION, _may_act, _acting_url),
    Rule("guarded", Step.REFUSE, Reason.ACTION, _may_act, _guarded),
    Rule("login-key", Step.REFUSE, Reason.ACTION, _logged_in, _login_secret),
    Rule("login-url", Step.REFUSE, Reason.ACTION, _logged_in, _login_url),
    Rule("form-method", Step.HOLD, Reason.ACTION, _may_act, _form_method),
    Rule("button", Step.HOLD, Reason.ACTION, _may_act, _button),
    Rule("login-label", Step.HOLD, Reason.ACTION, _logged_in, _login_label),
    Rule("known-tool", Step.HOLD, Reason.LISTING, _unkept, _known_tool),
    Rule("login-path", Step.HOLD, Reason.DOUBTFUL, _unlisted_login, _login_path),
    Rule("login-tool", Step.HOLD, Reason.DOUBTFUL, _unlisted_login, _login_tool),
    Rule("acting-query", Step.HOLD, Reason.DOUBTFUL, _unlisted_login, _acting_query),
    Rule("unknown-query", Step.HOLD, Reason.DOUBTFUL, _unlisted_login, _unknown_query),
)
_TABLE = (
    Rule("other-variant", Step.REFUSE, Reason.OTHER_VARIANT, _always, _other_variant),
    Rule("file-in-folder", Step.REFUSE, Reason.UNSUPPORTED_TYPE, _always, _file_in_folder),
    *_HARM,
    Rule("nofollow", Step.HOLD, Reason.NOFOLLOW, _always, _nofollow),
    Rule("max-depth", Step.REFUSE, Reason.MAX_DEPTH, _always, _too_deep),
    Rule(ENDLESS.rule, Step.HOLD, Reason.TRAP, _unbounded, _numbered_chain),
    Rule("echo", Step.HOLD, Reason.TRAP, _unbounded, _echo),
    Rule("repeats-limit", Step.HOLD, Reason.TRAP, _unbounded, _limit_of_repeats),
    Rule("limit", Step.FAIL, Reason.TRAP, _unbounded, _limit),
    Rule("download", Step.SAMPLE, Reason.UNSUPPORTED_TYPE, _unbounded, _download),
    Rule("manual-page", Step.REQUEST, Reason.PUBLISHED, _unbounded, _manual_page),
    Rule("route", Step.SAMPLE, Reason.FRUITLESS, _unbounded, _route),
    Rule("later-page", Step.REQUEST, Reason.PUBLISHED, _unbounded, _later_page),
    Rule("listing", Step.PUT_OFF, Reason.FRUITLESS, _unbounded, _listing),
    Rule("satellite", Step.SAMPLE, Reason.FRUITLESS, _unbounded, _satellite),
    Rule("query", Step.SAMPLE, Reason.FRUITLESS, _unbounded, _query),
)
