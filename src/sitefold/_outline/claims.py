"""A claim is a group of pages that a menu or a contents page suggests. This weighs them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from sitefold._model.navigation import MenuKind
from sitefold._outline.evidence import Branch, Evidence, MenuEntry, PageNotes, SiteMenu
from sitefold._outline.folders import Folders, own_folder
from sitefold._outline.forest import GroupLabel

# The weight of each kind of source. Each other source that agrees with it adds one.
HINT = 1
"""A list amid prose, one page's box of links, or a link into another sidebar's pages."""
REAL = 2
"""A header's drop-down, or a page that is only a table of contents. Less makes no group."""
SURE = 5
"""A sidebar that its own pages show. Only this outweighs a page's breadcrumbs."""

# A start page with prose is the site's table of contents only if it lists this share of the pages.
HOME_CONTENTS_SHARE = 0.25
# Over the whole site, a real group has at most this many times the pages that one menu shows of it.
MOST_DRIFT = 1.5
FEWEST_UNDER_A_TAB = 3

_DATE = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)(?:[/-](\d\d))?(?=[/-])")


class Claim(NamedTuple):
    weight: int
    branch: Branch
    owner: str | None = None
    """The contents page whose list it is."""


class Claims:
    def __init__(self, evidence: Evidence, folders: Folders, home: str) -> None:
        self._evidence = evidence
        self._folders = folders
        self._home = home
        self.menus = sorted(
            (m for m in evidence.menus.values() if len(m.shown_on) > 1 or m.shown_on == [home]),
            key=lambda menu: (home not in menu.shown_on, -len(menu.shown_on)),
        )
        """The menus that several pages, or the start page, show. The start page's come first."""
        for menu in self.menus:
            menu.branches = dict.fromkeys(_steady(menu.branches))
        self.bars = [menu for menu in self.menus if menu.kind is MenuKind.BAR]
        self.sidebars = [menu for menu in self.menus if self._leads_to_its_pages(menu)]
        """The sidebars that link to pages which show them, unlike a box of related links."""
        self.tabs = _tabs_of(self.bars)
        self._is_own = set(self.sidebars).__contains__
        self.posts = self._post_dates()

    def weighed(self) -> list[Claim]:
        """The real groups, surest first."""
        claims = (
            claim._replace(weight=claim.weight + self._agreement(claim))
            for claim in (*self._of_menus(), *self._of_contents_pages())
        )
        return sorted((c for c in claims if c.weight >= REAL), key=lambda claim: -claim.weight)

    def members(self, menu: SiteMenu, branch: Branch) -> Branch:
        """The branch without posts, and without pages that show a different sidebar."""

        def belongs(url: str) -> bool:
            shown = [*filter(self._is_own, self._evidence.pages[url].sidebars)]
            return url not in self.posts and (not shown or menu in shown)

        own = (child for child in branch.children if child.is_label or belongs(child.url))
        return Branch(branch.parent, tuple(own))

    def closed_groups(self) -> set[GroupLabel]:
        """Groups that a menu may show, when collapsed, as a link to their first page."""
        groups = (branch for menu in self.menus for branch in menu.branches if branch.children)
        return {
            GroupLabel(head.title, head.url)
            for head, children in groups
            if head and head.is_label and MenuEntry(head.title, head.url) not in children
        }

    def is_contents(self, url: str) -> bool:
        pages, _, is_dense = self._evidence.listings.get(url, ((), (), False))
        is_broad = len(pages) >= HOME_CONTENTS_SHARE * len(self._evidence.pages)
        return is_dense or (is_broad and url == self._home)

    def _leads_to_its_pages(self, menu: SiteMenu) -> bool:
        if menu.kind is not MenuKind.SIDEBAR or len(menu.shown_on) < 2:
            return False
        return not set(menu.shown_on).isdisjoint(_pages_of(menu.branches))

    def _of_menus(self) -> Iterator[Claim]:
        for menu in self.menus:
            for branch in (branch for branch in menu.branches if branch.parent):
                if self._is_own(menu):
                    yield Claim(SURE, self.members(menu, branch))
                weight = REAL if menu.kind is MenuKind.BAR else HINT
                yield Claim(weight, _without(branch, self.posts))

    def _of_contents_pages(self) -> Iterator[Claim]:
        folders, listings = self._folders, self._evidence.listings
        hubs = [url for url, lists in listings.items() if lists.branches or url in self.tabs]
        hubs = list(filter(folders.__contains__, hubs))
        listed = {url: set(listings[url].pages) for url in (*hubs, *folders.led) if url in listings}
        # The hub of the deepest folder knows its pages best, and then the one that lists most.
        hubs.sort(key=lambda url: (url != self._home, -folders.depth(url), -len(listed[url])))
        for hub in hubs:
            yield from self._of_hub(hub, listed)

    def _of_hub(self, hub: str, listed: Mapping[str, set[str]]) -> Iterator[Claim]:
        pages, branches, _ = self._evidence.listings[hub]
        others = {page for page in pages if not self._may_own(hub, page, listed)}
        if self.is_contents(hub):
            yield from (Claim(REAL, _without(branch, others), hub) for branch in branches)
        else:
            # The headings of an article name its own parts, not groups of pages.
            own = tuple(MenuEntry("", page) for page in pages if page not in others)
            yield Claim(HINT, Branch(None, own), hub)

    def _may_own(self, hub: str, page: str, listed: Mapping[str, set[str]]) -> bool:
        """Not a post, a page outside the hub's folder, or a peer of the hub."""
        if page in self.posts or hub == self._home:
            return page not in self.posts
        lead = self._folders.lead_of(page) or hub
        lead = hub if lead == self._home and not self.is_contents(lead) else lead
        # Peers list each other, or are listed by their folder's front page.
        is_peer = hub in listed.get(page, ()) or (lead != hub and page in listed.get(lead, ()))
        return not is_peer and own_folder(page).startswith(f"{self._folders.reach(hub)}/")

    def _agreement(self, claim: Claim) -> int:
        """How many other sources make the same group."""
        head, urls = claim.branch.parent, claim.branch.pages
        if len(urls) < 2:
            return 0
        notes = [self._evidence.pages[url] for url in urls]
        by_folder = self._folders.fill_one(urls)
        by_next_links = sum(one.next == url for one, url in zip(notes, urls[1:], strict=False))
        by_crumbs = sum(
            crumb.title == head.title for one in notes for crumb in one.breadcrumbs[-1:] if head
        )
        by_header = claim.owner in self.tabs and len(urls) >= FEWEST_UNDER_A_TAB
        return by_folder + by_header + (2 * by_next_links > len(urls)) + (2 * by_crumbs > len(urls))

    def _post_dates(self) -> dict[str, str]:
        """Each post's date. A manual dates its pages too, but its menus list most of them."""
        pages = self._evidence.pages
        dates = {url: day for url, page in pages.items() if (day := _date_of(url, page))}
        dates.pop(self._home, None)
        listed = set(_pages_of(branch for menu in self.menus for branch in menu.branches))
        lead: Counter[str] = Counter()
        for url in dates:
            lead[self._folders.undated(url)] += 1 if url in listed else -1
        return {
            url: day
            for url, day in dates.items()
            if url not in self.tabs and (url not in listed or lead[self._folders.undated(url)] < 0)
        }


def _tabs_of(bars: Iterable[SiteMenu]) -> dict[str, str]:
    """The label of each page that the header links to outside its drop-downs."""
    tabs: dict[str, str] = {}
    tops = (branch for menu in bars for branch in menu.branches if branch.parent is None)
    for entry in (entry for top in tops for entry in top.children if not entry.is_label):
        tabs.setdefault(entry.url, entry.title)
    return tabs


def _date_of(url: str, page: PageNotes) -> str:
    """A page with an "Up" link belongs to a manual, whatever its date."""
    in_path = _DATE.search(url)
    return "" if page.up else page.posted or ("-".join(in_path.groups("00")) if in_path else "")


def _steady(branches: Collection[Branch]) -> Iterator[Branch]:
    """Drop the links that change from page to page, such as "Next" or a wiki's "Discussion"."""
    above = {child: head for head, children in branches for child in children}
    variants: dict[tuple[MenuEntry | None, str] | None, list[Branch]] = defaultdict(list)
    for branch in branches:
        head = branch.parent
        variants[(above[head], head.title) if head else None].append(branch)
    for same in variants.values():
        counts = Counter(child.url for branch in same for child in branch.children)
        drifts = len(counts) > MOST_DRIFT * max(len(branch.children) for branch in same)
        for head, children in same:
            kept = (child for child in children if not drifts or 2 * counts[child.url] > len(same))
            yield Branch(head, tuple(kept))


def _pages_of(branches: Iterable[Branch]) -> Iterator[str]:
    return (url for branch in branches for url in branch.pages)


def _without(branch: Branch, pages: Container[str]) -> Branch:
    kept = (child for child in branch.children if child.is_label or child.url not in pages)
    return Branch(branch.parent, tuple(kept))
