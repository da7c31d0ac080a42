"""Each origin's robots.txt, fetched once, and what it means for a URL."""

from codecs import BOM_UTF8
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from sitefold._formats.robots import MAX_ROBOTS_BYTES, RobotsFile, parse_robots, product_token
from sitefold._formats.signals import strictest
from sitefold._model.errors import AddressError, PageError, PolicyError
from sitefold._model.policy import Policy, Recommendation, RobotsDecision, RobotsRule, Verdict
from sitefold._model.reasons import Reason
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import origin_of
from sitefold._model.work import Notify
from sitefold._net.cookies import Cookies
from sitefold._net.polite import PoliteClient
from sitefold._net.request import REDIRECTS, Request
from sitefold._net.shared_loads import SharedLoads
from sitefold._retrieve.policy.access import Access
from sitefold._retrieve.statuses import redirect_target

CACHE_SECONDS = 24 * 3600
_RETRY_SECONDS = 60
_MOST_REDIRECTS = 10


@dataclass(frozen=True, slots=True)
class SiteRules:
    file: RobotsFile
    verdict: Verdict = Verdict.ALLOWED_IMPLICIT
    """For a URL that no rule matches."""
    recommendation: Recommendation = Recommendation.RECOMMENDED
    reason: str = "No rule in robots.txt matches."
    failure: Reason | None = None
    """Set if the file is unreachable."""
    is_in_doubt: bool = False
    """An error or a notice came instead of the file, so its last known rules still apply."""
    text: str = ""
    """What the file says to our agent, to be remembered."""


_IGNORED = SiteRules(
    RobotsFile(),
    Verdict.SKIPPED_BY_USER_POLICY,
    Recommendation.ALLOWED_BUT_WARN,
    "robots.txt was not read, as --robots ignore asks.",
)


class Permissions:
    def __init__(self, client: PoliteClient, settings: Settings, notify: Notify) -> None:
        self._client = client
        self._mode = settings.policy.robots
        self._purpose = settings.policy.purpose
        self._agent = product_token(settings.crawl.user_agent)
        self._notify = notify
        self._sites: SharedLoads[Hashable, SiteRules] = SharedLoads()

    async def rules(self, url: str, access: Access) -> SiteRules:
        if self._mode == "ignore":
            return _IGNORED
        origin = origin_of(url)
        key = access.key(f"{origin}/robots.txt")
        site = await self._sites.get(key, partial(self._load, origin, access))
        if site.is_in_doubt:
            if known := access.robots.get(origin):
                recall = partial(self._recall, origin, known, site)
                return await self._sites.get((key, known, site.reason), recall)
        elif site.text:
            access.robots[origin] = site.text
        else:
            access.robots.pop(origin, None)
        return site

    async def usage_lines(self, url: str, access: Access) -> tuple[str, ...]:
        return (await self.rules(url, access)).file.rules_for(self._agent).usage_lines

    async def decide(self, url: str, access: Access) -> Policy:
        return self._policy(await self.rules(url, access), url)

    async def require(self, url: str, access: Access) -> Policy:
        """Raises the site's refusal, if it refuses and the settings say to respect that."""
        site = await self.rules(url, access)
        policy = self._policy(site, url)
        if self._mode == "respect":
            if site.failure:
                raise PolicyError(site.reason, site.failure, url)
            if policy.robots.verdict is Verdict.DISALLOWED_EXPLICIT:
                raise _disallowed(policy.robots)
        enforce_purpose(policy)
        return policy

    def _policy(self, site: SiteRules, url: str) -> Policy:
        rules = site.file.rules_for(self._agent)
        if rule := rules.match(url):
            site = _decided_by(rule, site)
        decision = RobotsDecision(
            verdict=site.verdict,
            recommendation=site.recommendation,
            reason=site.reason,
            matched_rule=rule,
            user_agent=self._agent,
            requested_url=url,
            mode=self._mode,
        )
        policy = Policy(robots=decision, purpose=self._purpose, content_signals={})
        return with_signals(policy, rules.signals(url))

    async def _load(
        self, origin: str, access: Access, stale: SiteRules | None
    ) -> tuple[SiteRules, float]:
        try:
            site = _read(await self._download(origin, access), self._agent)
        except PageError as error:
            if isinstance(error, AddressError) and error.url == f"{origin}/robots.txt":
                raise
            site = _unreachable(str(error), timed_out=error.reason is Reason.TIMEOUT)
        if site.is_in_doubt and stale and not stale.is_in_doubt and (site.failure or stale.text):
            return stale, _RETRY_SECONDS
        if site.failure:
            return site, _RETRY_SECONDS
        self._set_pace(origin, site.file, resets=stale is not None)
        return site, CACHE_SECONDS

    async def _recall(
        self, origin: str, known: str, site: SiteRules, _: SiteRules | None
    ) -> tuple[SiteRules, float]:
        file = parse_robots(known)
        self._set_pace(origin, file, resets=False)
        if site.failure:
            return replace(site, file=file), CACHE_SECONDS
        reason = f"{site.reason} Its last known rules stay in force."
        self._notify(f"{origin}: {reason} --clean forgets them.")
        recalled = replace(site, file=file, verdict=Verdict.ALLOWED_IMPLICIT, reason=reason)
        return recalled, CACHE_SECONDS

    def _set_pace(self, origin: str, file: RobotsFile, *, resets: bool) -> None:
        delay = file.rules_for(self._agent).crawl_delay
        if delay or resets:
            self._client.host(f"{origin}/").crawl_delay = delay
        if delay >= 1:
            self._notify(f"{origin}/robots.txt asks for {delay:g} s between requests.")

    async def _download(self, origin: str, access: Access) -> Snapshot:
        url, cookies = f"{origin}/robots.txt", Cookies()
        for _ in range(_MOST_REDIRECTS + 1):
            hop = origin_of(url)
            reply = await self._client.send(
                Request(
                    url=url,
                    headers={**access.headers.get(hop, {}), "Accept": "text/plain, */*;q=0.5"},
                    may_be_private=hop in access.private,
                    cookies=cookies,
                    max_bytes=MAX_ROBOTS_BYTES,
                    truncate=True,
                    paced=False,
                )
            )
            if reply.status not in REDIRECTS or not (target := redirect_target(reply)):
                break
            url = target
        return reply


def _read(reply: Snapshot, agent: str) -> SiteRules:
    if reply.status >= 500 or reply.status in (408, 429):
        return _unreachable(f"{reply.url} answered {reply.status}.")
    if reply.status >= 300:
        is_gone = reply.status in (404, 410)
        state = "There is no robots.txt" if is_gone else "robots.txt cannot be read"
        return SiteRules(
            RobotsFile(),
            Verdict.ALLOWED_IMPLICIT,
            Recommendation.ALLOWED_BUT_WARN,
            f"{state} (status {reply.status}).",
            is_in_doubt=not is_gone,
        )
    file = parse_robots(reply.body, reply.url)
    opening = reply.body.removeprefix(BOM_UTF8).lstrip()[:1]
    # A line of a notice, such as "Allow cookies to go on", can pass for a record.
    if (file.is_empty and opening not in (b"", b"#")) or (
        opening == b"<" and not file.names_an_agent
    ):
        reason = "robots.txt holds nothing that can be read as a rule."
        verdict, advice = Verdict.UNKNOWN_PARSE_ERROR, Recommendation.ALLOWED_BUT_WARN
        return SiteRules(RobotsFile(), verdict, advice, reason, is_in_doubt=True)
    return SiteRules(file, text=file.text_for(agent))


def _unreachable(cause: str, *, timed_out: bool = False) -> SiteRules:
    return SiteRules(
        RobotsFile(),
        Verdict.UNKNOWN_UNREACHABLE,
        Recommendation.UNKNOWN_DO_NOT_FETCH_BY_DEFAULT,
        f"{cause} While robots.txt is unreachable, it forbids every page.",
        Reason.TIMEOUT if timed_out else Reason.ROBOTS_UNREACHABLE,
        is_in_doubt=True,
    )


def _decided_by(rule: RobotsRule, site: SiteRules) -> SiteRules:
    place = "The last known" if site.is_in_doubt else f"Line {rule.source_line} of"
    reason = f'{place} robots.txt says "{rule.type.title()}: {rule.pattern}".'
    if rule.type == "allow":
        return SiteRules(site.file, Verdict.ALLOWED_EXPLICIT, Recommendation.RECOMMENDED, reason)
    return SiteRules(site.file, Verdict.DISALLOWED_EXPLICIT, Recommendation.NOT_RECOMMENDED, reason)


def with_signals(policy: Policy, signals: Mapping[str, str]) -> Policy:
    """Merge further usage preferences into the policy. The strictest wins."""
    if not signals:
        return policy
    merged = strictest((*policy.content_signals.items(), *signals.items()))
    robots = policy.robots
    if merged.get(policy.purpose) == "no":
        robots = replace(robots, recommendation=Recommendation.NOT_RECOMMENDED)
    return replace(policy, robots=robots, content_signals=merged)


def enforce_purpose(policy: Policy) -> None:
    url = policy.robots.requested_url
    if policy.robots.mode == "respect" and policy.content_signals.get(policy.purpose) == "no":
        raise PolicyError(
            f"The site says {policy.purpose}=no for {url}. "
            "If the page is wanted for another use, name it with --purpose.",
            Reason.PURPOSE_REFUSED,
            url,
        )


def _disallowed(robots: RobotsDecision) -> PolicyError:
    url = robots.requested_url
    return PolicyError(
        f"{url} is disallowed. {robots.reason} On your own site, --robots ignore lifts that.",
        Reason.ROBOTS_DISALLOWED,
        url,
    )
