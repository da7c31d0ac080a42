"""Applies the rules to each URL that a crawl finds, and queues, defers or skips it."""

from collections.abc import Iterator

from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Target
from sitefold._crawl.rules import ENDLESS, Link, Rules, Ruling, Step, links_of
from sitefold._crawl.samples import Samples
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.links import LinkNotes, LinkSign
from sitefold._model.reasons import Reason
from sitefold._model.url_secrets import masked
from sitefold._retrieve.policy.access import Access
from sitefold._retrieve.site_markdown.matching import pages_of
from sitefold._store.records import Copy
from sitefold._store.store import Store

_SETTLED = _DONE, _PUT_OFF, _REFUSED = "", "put off", "refused"


class Leads:
    def __init__(self, rules: Rules, found: Findings, store: Store, access: Access) -> None:
        self._access = access
        self._store = store
        self._rules = rules
        self._found = found
        self._seen: Ledger[str] = Ledger()
        """Each URL's state. For a held URL, the kind of link, so that another kind is retried."""
        self._doubted: Packed[tuple[Target, LinkSign | None]] = Packed()
        self._cut: set[str] = set()
        self.samples = Samples()
        self.start_notes = LinkNotes()
        self.ready: Packed[Target] = Packed()
        """To be moved to the frontier."""
        self.owed: Packed[Target] = Packed()
        """URLs that a guess skipped, although the last build had them."""
        self.markdown_links: Packed[Target] = Packed()
        """Links to .md files, which wait until it is known if they are some page's Markdown."""

    def __contains__(self, url: str) -> bool:
        return url in self._seen

    def reached(self, url: str) -> None:
        if self._seen.get(url) != _DONE:
            self._seen[url] = _DONE

    def follow(self, page: Copy, source: Target) -> None:
        source = self._rules.chains.extend(source, page)
        led_by = tuple(dict.fromkeys((*source.led_by, source.pattern))) if source.pattern else ()
        onward = Target("", source.depth + 1, page.url, "", led_by, source.chain, source.repeats)
        new = (n for n, href in enumerate(page.links) if self._seen.get(href) not in _SETTLED)
        for link in links_of(page, onward, new):
            is_held = self._seen.get(link.url) == _held_on(link.sign, page)
            if not is_held and (url := self._respelled(link.url)):
                self._settle(link._replace(target=onward._replace(url=url)))

    def offer(self, target: Target, *, is_listed: bool = False) -> None:
        """Apply the rules to a URL from a sitemap, a canonical link or a meta refresh."""
        if url := self._respelled(target.url, is_listed=is_listed):
            link = Link(target._replace(url=url), self.start_notes, is_listed=is_listed)
            if self._settle(link) and is_listed:
                self.learn(url)

    def insist(self, target: Target) -> None:
        """Offer a page of the last build, even if it was skipped as beyond --max-depth."""
        if self._found.skipped.get(target.url, (None,))[0] is Reason.MAX_DEPTH:
            self._seen.discard(target.url)
        self.offer(target, is_listed=True)

    def learn(self, url: str) -> None:
        """Record a known page's URL, so that URLs like it are trusted with a login."""
        if self._rules.has_login:
            self._rules.caution.learn(url.partition("#")[0])

    def queue(self, target: Target) -> None:
        self.reached(target.url)
        self._found.skipped.discard(target.url)
        self._found.failed.discard(target.url)
        (self.markdown_links if pages_of(target.url) else self.ready).append(target)

    def queue_samples(self, *, only_open: bool = False) -> bool:
        """Queue each pattern's next sample. False if none is due."""
        due = Packed(self.samples.due(self._is_put_off, only_open=only_open))
        for target in due:
            if self._rules.chains.is_endless(target):
                self._leave(Link(target), ENDLESS)
            else:
                self.queue(target)
        return bool(due)

    def queue_trusted(self) -> bool:
        """Queue skipped URLs whose path or query now matches a known page's. False if none."""
        doubted, self._doubted = self._doubted, Packed()
        has_queued = False
        for target, sign in doubted:
            if self._found.skipped.get(target.url, (None,))[0] is Reason.DOUBTFUL:
                has_queued |= self._settle(Link(target, sign=sign))
        return has_queued

    def finish(self) -> Iterator[Target]:
        """Yield the URLs that a limit left unvisited, and set aside endless chains' pages."""
        yield from self.markdown_links
        left = self.samples.left()
        yield from (target for target, is_cut in left if not is_cut and self._is_put_off(target))
        why = "set aside: it is one of an endless series [numbered-chain]"
        self._found.set_aside.update((url, why) for url in self._rules.chains.pages_of(self._cut))

    def _is_put_off(self, target: Target) -> bool:
        return self._seen[target.url] == _PUT_OFF

    def _respelled(self, href: str, *, is_listed: bool = False) -> str | None:
        """The URL to request for a link, or None if that URL is already decided."""
        # A site may put the key that the user typed on each of its links.
        cited = self._access.cited(href)
        url = self._rules.scope.respell(cited)
        if url != href and href not in self._seen:
            self.reached(href)
            self._found.forward(href if cited == href else masked(href), url, Reason.DUPLICATE)
        state = self._seen.get(url)
        if is_listed:
            # A sitemap overrides a deferral, and without a login a refusal too.
            return None if state == _DONE or (state == _REFUSED and self._rules.has_login) else url
        return None if state in _SETTLED else url

    def _settle(self, link: Link) -> bool:
        """Apply the rules to a link. True if it is queued."""
        ruling, target = self._rules.decide(link), link.target
        if ruling.step in (Step.SAMPLE, Step.PUT_OFF):
            target = target._replace(pattern=ruling.why)
            if self.samples.admit(target, waits=ruling.step is Step.PUT_OFF):
                ruling = ruling._replace(step=Step.REQUEST)
        if ruling.step is Step.REQUEST:
            self.queue(target)
        else:
            self._leave(link, ruling)
        return ruling.step is Step.REQUEST

    def _leave(self, link: Link, ruling: Ruling) -> None:
        url = link.url
        if ruling.step is Step.FAIL:
            self._found.failed[url] = ruling.reason, f"{ruling.detail}. --keep goes on."
        else:
            self._found.skip(url, ruling.reason, ruling.detail)
        self._seen[url] = _state(link, ruling)
        if ruling == ENDLESS:
            self._cut.add(link.target.chain)
        if ruling.rule in ("login-path", "unknown-query") and not _is_nofollow(link):
            self._doubted.append((link.target, link.sign))
        if not link.is_listed and ruling.step is not Step.REFUSE and self._was_read(url, ruling):
            self.owed.append(link.target)

    def _was_read(self, url: str, ruling: Ruling) -> bool:
        """A listing that the last build read may be the only way to pages that it published."""
        if ruling.reason in (Reason.ACTION, Reason.DOUBTFUL):
            return ruling.reason is Reason.DOUBTFUL and self._store.is_published(url)
        return self._store.is_published(url) or self._store.find_copy(url) is not None


def _state(link: Link, ruling: Ruling) -> str:
    if ruling.step in (Step.SAMPLE, Step.PUT_OFF):
        return _PUT_OFF
    if ruling.step is Step.REFUSE:
        return _REFUSED if ruling.reason is Reason.ACTION else _DONE
    # From another page the same URL does not look like a tool, so it must be judged again.
    return "tool" if ruling.rule == "login-tool" else _held_on(link.sign, link.page)


def _held_on(sign: LinkSign | None, page: Copy | None) -> str:
    return f"held {sign} {page is not None and page.nofollow}"


def _is_nofollow(link: Link) -> bool:
    return link.sign is LinkSign.NOFOLLOW or (link.page is not None and link.page.nofollow)
