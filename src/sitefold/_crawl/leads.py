"""Decides what becomes of each URL that a crawl comes upon: queued, put off, or left alone."""

import re
from collections.abc import Iterable

from sitefold._crawl.caution import Caution, Held
from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Target, Turn
from sitefold._crawl.scope import Scope
from sitefold._crawl.shapes import Shapes
from sitefold._crawl.traps import Traps
from sitefold._model.kinds import names_a_download
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.links import ACTING, LinkSign
from sitefold._model.reasons import Reason
from sitefold._model.urls import target_of
from sitefold._outline.variants import Variants
from sitefold._retrieve.site_markdown.matching import pages_of
from sitefold._software.actions import is_static
from sitefold._software.known import software_named
from sitefold._software.listings import Hint, hint_of, is_monthly_archive, shape_of
from sitefold._store.records import Copy

# How many URLs of a shape may give nothing before it is cut. Authors' own links get more trust.
_FEW_TRIES = 3
_MORE_TRIES = 8
# The latest months hold the posts that the front page has shown already.
_TRIES_FOR_MONTHS = 12
_UNSIGNED = "unsigned"


class Leads:
    def __init__(self, context: Context, scope: Scope, found: Findings) -> None:
        limits = context.settings.crawl
        self._store = context.store
        self._scope = scope
        self._found = found
        self._is_folder = context.is_folder
        self._max_depth = limits.max_depth
        self._obeys_nofollow = context.settings.policy.robots != "ignore"
        self._traps = Traps(depth_is_bounded=limits.max_depth is not None or context.is_folder)
        self._shapes = Shapes()
        self._seen: Ledger[str] = Ledger()
        """Empty for a URL that is dealt with, or else the sign on the link that it was left for."""
        self._doubted: Packed[tuple[Target, LinkSign | None]] = Packed()
        self._owed: Packed[Target] = Packed()
        """Known from an earlier build. They come last, or a rebuild would go in another order."""
        self.caution = Caution(limits.include_patterns, has_credentials=context.has_credentials)
        self.variants: Variants | None = None
        self.on_manual = False
        self.ready: Packed[Target] = Packed()
        """To be moved to the frontier."""
        self.listings: Packed[Target] = Packed()
        """These wait for the pages, so that it shows whether they lead to anything new."""
        self.markdown_links: Packed[Target] = Packed()
        """These wait until it is known whether they are some page's own Markdown."""

    def __contains__(self, url: str) -> bool:
        return url in self._seen

    def reached(self, url: str) -> None:
        if self._seen.get(url) != "":
            self._seen[url] = ""

    def follow(self, page: Copy, source: Target, *, is_page: bool) -> None:
        notes = page.link_notes
        signs = dict(notes.signs)
        new: dict[str, tuple[int, LinkSign | None]] = {}
        for place, link in enumerate(page.links):
            if (left_for := self._seen.get(link)) == "":
                continue
            sign = signs.get(link)
            if page.nofollow and sign in (None, LinkSign.DESCRIBED):
                sign = LinkSign.NOFOLLOW
            if left_for != (sign or _UNSIGNED) and (url := self._in_scope(link)):
                new[url] = place, sign
        led_by = () if is_page else tuple(dict.fromkeys((*source.led_by, source.shape)))
        in_content = set(notes.in_content) if new else ()
        targets = {}
        for url, (place, sign) in new.items():
            target = Target(url, source.depth + 1, source=page.url, led_by=led_by)
            if held := self._objection(url, sign, page):
                self._hold(target, held, sign)
            else:
                targets[url] = self._shaped(target, page, in_content=place in in_content)
        addresses = [url for url in targets if "#" not in url]
        traps = self._traps.judge(source.url, source.depth, page, addresses)
        for url, target in targets.items():
            if url in traps and not self._scope.keeps(url):
                self._found.skip(url, Reason.TRAP, traps[url])
            else:
                self._queue(target)

    def offer(self, link: str, depth: int, *, insist: bool = False) -> None:
        """For a URL that the site names as a page. With `insist`, no depth is too great."""
        if insist and self._found.skipped.get(link, (None,))[0] is Reason.MAX_DEPTH:
            self._seen.discard(link)
        if not (url := self._in_scope(link)):
            return
        address = url.partition("#")[0]
        target = Target(url, depth)
        held = self.caution.of_listed(address, on_manual=self.on_manual)
        if held and not self._is_folder:
            self._hold(target, held, None)
        elif hint_of(address) is Hint.TOOL and not self._scope.keeps(url):
            # A wiki's feed lists its changes.
            self._hold(target, Held(Reason.LISTING, "a tool or an old revision"), None)
        else:
            self.caution.learn(address)
            self._queue(target)

    def reconsider(self) -> bool:
        """Queue what was left for now and is due after all. False if nothing is."""
        return self._queue_trusted() or self._queue_owed()

    def _queue_owed(self) -> bool:
        owed, self._owed = self._owed, Packed()
        for target in owed:
            if self._seen.get(target.url):
                self._queue(target._replace(shape=""))
        return bool(owed)

    def _queue_trusted(self) -> bool:
        """The doubted queries that pages found since have shown to be those of pages."""
        doubted, self._doubted = self._doubted, Packed()
        has_queued = False
        for target, sign in doubted:
            if self._found.skipped.get(target.url, (None,))[0] is not Reason.DOUBTFUL:
                continue
            if self.caution.of_link(target.url, sign, on_manual=False):
                self._doubted.append((target, sign))
            elif sign is not LinkSign.NOFOLLOW or not self._obeys_nofollow:
                self._queue(target._replace(shape=shape_of(target.url), tries=_FEW_TRIES))
                has_queued = True
        return has_queued

    def turn(self, target: Target) -> Turn:
        if not target.shape:
            return Turn.GO
        # What is listed, or was published, is asked for whatever has been learned of its shape.
        turn = self._shapes.turn(target, is_listed=target.url in self._found.listed)
        if turn is Turn.DROP:
            if self._store.is_published(target.url):
                self._owed.append(target)
            is_file = names_a_download(target.url) and not hint_of(target.url)
            reason = Reason.UNSUPPORTED_TYPE if is_file else Reason.FRUITLESS
            self._hold(target, Held(reason, target.shape, is_final=False), None)
        return turn

    def note(self, target: Target, *, is_fruitless: bool) -> None:
        if target.shape:
            self._revive(self._shapes.note(target, is_fruitless=is_fruitless))

    def credit(self, target: Target, page: Copy, *, is_sure: bool) -> None:
        """The target gave a new page: with `is_sure`, one that nothing made suspect."""
        self.caution.learn(page.url)
        if target.shape or not is_static(page.url):
            shape = target.shape or shape_of(page.url)
            self._revive(self._shapes.credit(shape, is_sure=is_sure and not hint_of(target.url)))
        for shape in filter(None, target.led_by):
            self._revive(self._shapes.credit(shape))

    def _revive(self, targets: Iterable[Target]) -> None:
        for target in targets:
            if self._seen[target.url]:
                self.reached(target.url)
                del self._found.skipped[target.url]
                self.ready.append(target)

    def _in_scope(self, link: str) -> str | None:
        """The URL to request for a link, unless it is dealt with or is refused now."""
        url = self._scope.respell(link)
        if url != link and link not in self._seen:
            self.reached(link)
            self._found.forward(link, url, Reason.DUPLICATE)
        if (left_for := self._seen.get(url)) is not None:
            return url if left_for else None
        reason = self._scope.refusal(url)
        if reason is None and self.variants and self.variants.excludes(url):
            reason = Reason.OTHER_VARIANT
        if reason is None and self._is_folder and names_a_download(url):
            reason = Reason.UNSUPPORTED_TYPE
        if reason is None:
            return url
        self.reached(url)
        self._found.skip(url, reason)
        return None

    def _objection(self, url: str, sign: LinkSign | None, page: Copy) -> Held | None:
        if not self._is_folder:
            # A route's fragment is never sent.
            address, notes = url.partition("#")[0], page.link_notes
            own_sign = sign if address == url or sign in ACTING else None
            held = self.caution.of_link(address, own_sign, on_manual=notes.is_manual)
            if held and held.reason is Reason.ACTION:
                return held
            if notes.software and not self._scope.keeps(url):
                tools = software_named(notes.software).tools
                if tools and re.search(tools, target_of(url)):
                    return Held(Reason.LISTING, f"a tool of {notes.software}", is_final=False)
            if held:
                return held
        is_left = sign is LinkSign.NOFOLLOW or (sign is not None and page.nofollow)
        if is_left and self._obeys_nofollow:
            return Held(Reason.NOFOLLOW, page.url, is_final=False)
        return None

    def _shaped(self, target: Target, page: Copy, *, in_content: bool) -> Target:
        url = target.url
        if self._is_folder or "#" in url or self._scope.keeps(url):
            return target
        if names_a_download(url):
            return target._replace(shape=shape_of(url), tries=_MORE_TRIES)
        if page.link_notes.is_manual and "?" not in url:
            return target
        hint = hint_of(url)
        # Any later page may be the first to lead further, or to hold the end of a thread.
        if hint is Hint.PAGING or (not hint and is_static(url)):
            return target
        path, here = url.partition("?")[0], page.url.partition("?")[0]
        is_tab = path.removesuffix("/").rpartition("/")[0] == here.removesuffix("/")
        is_plain = path == url and not is_tab
        is_own = not hint and (is_plain or (in_content and (path != here or "?" in page.url)))
        is_top = target_of(path).removesuffix("/").count("/") == 1
        shape = shape_of(url, keep_last=not in_content and (is_tab or is_top))
        if is_monthly_archive(url):
            return target._replace(shape=shape, tries=_TRIES_FOR_MONTHS)
        return target._replace(shape=shape, tries=_MORE_TRIES if is_own else _FEW_TRIES)

    def _hold(self, target: Target, held: Held, sign: LinkSign | None) -> None:
        self._seen[target.url] = "" if held.is_final else sign or _UNSIGNED
        self._found.skip(target.url, held.reason, held.detail)
        if held.reason is Reason.DOUBTFUL:
            self._doubted.append((target, sign))
        # A page that stops vouching for its links does not say that the pages behind it are gone.
        elif held.reason is Reason.NOFOLLOW and self._store.find_copy(target.url):
            self._owed.append(target)

    def _queue(self, target: Target) -> None:
        self.reached(target.url)
        self._found.skipped.discard(target.url)
        if self._max_depth is not None and target.depth > self._max_depth:
            self._found.skip(target.url, Reason.MAX_DEPTH)
        elif pages_of(target.url):
            self.markdown_links.append(target)
        elif target.shape and self._max_depth is None and hint_of(target.url) > Hint.PAGING:
            self.listings.append(target)
        else:
            self.ready.append(target)
