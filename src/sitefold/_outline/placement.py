"""Gives every page a parent and a position, from the strongest evidence to the weakest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from sitefold._formats.llms_txt import LlmsLink, LlmsTxt
from sitefold._model.document import Crumb
from sitefold._model.outline import OutlineNode
from sitefold._outline.claims import SURE, Claim, Claims
from sitefold._outline.evidence import Branch, Evidence, MenuEntry, PageLists, SiteMenu
from sitefold._outline.folders import Folders, own_folder
from sitefold._outline.forest import MAX_DEPTH, ROOT, Forest, GroupLabel, Key
from sitefold._outline.names import is_generic, name_key
from sitefold._outline.titles import Titles

# A page that starts the breadcrumbs of this share of the site is a second start page.
ROOT_CRUMB_SHARE = 0.8


class Placement:
    def __init__(
        self, evidence: Evidence, home: str, site_name: str, site_index: LlmsTxt | None
    ) -> None:
        self._site_name = site_name
        self._evidence = evidence
        self._home = home
        self._forest = Forest(home)
        self._indexed = self._follow_site_index(site_index) if site_index else {}
        self._set_aside = [u for u in evidence.set_aside if u != home and u not in self._indexed]
        self._pages = dict.fromkeys(evidence.pages)
        for url in self._set_aside:
            del self._pages[url]
        self._folders = Folders(self._pages, home, evidence.listings)
        self._claims = Claims(evidence, self._folders, home)
        self._titles = Titles(evidence, self._claims, self._folders)
        firsts = (crumb.url for page in evidence.pages.values() for crumb in page.breadcrumbs[:1])
        self._trail_starts = Counter(map(evidence.resolve, filter(None, firsts)))
        self._closed = self._claims.closed_groups()

    @property
    def is_home_a_feed(self) -> bool:
        """Whether the start page lists mostly posts, so that its first words are the newest's."""
        listed = self._listed(self._home).pages
        return 2 * sum(url in self._claims.posts for url in listed) > len(listed)

    def tree(self) -> tuple[list[OutlineNode], list[OutlineNode]]:
        """The site's pages, and those that the build set aside."""
        claims, posts = self._claims.weighed(), self._claims.posts
        self._follow(claim for claim in claims if claim.weight >= SURE)
        areas = {menu: self._area(menu) for menu in self._claims.sidebars}
        self._follow_trails()
        for menu, area in areas.items():
            self._place_top_level(menu, area)
        self._follow_start_page(claims)
        fronts = self._follow_categories()
        self._follow(claim for claim in claims if claim.owner not in (None, self._home))
        self._folders.place_rest(self._forest, posts)
        fronts |= self._folders.fronts(self._forest)
        pages = sorted(self._pages, key=posts.__contains__)
        node = self._titles.namer(self._home, self._site_name, self._forest.has_children)
        nodes = self._forest.freeze(pages, self._orders(), fronts, node)
        return nodes, [node(url, ()) for url in self._set_aside]

    def _follow_start_page(self, claims: Iterable[Claim]) -> None:
        """The header's groups, the other menus' claims, and then the start page's lists."""
        listed = self._listed(self._home)
        self._keep_apart(self._offered([b for bar in self._claims.bars for b in bar.branches]))
        self._follow(claim for claim in claims if claim.owner in (None, self._home))
        self._keep_apart(self._offered(listed.branches))
        self._keep_apart(url for url in listed.pages if url not in self._claims.posts)

    def _follow_site_index(self, index: LlmsTxt) -> dict[str, Key]:
        """Returns the pages that it lists, in order, each with its section."""
        indexed: dict[str, Key] = {}
        above: list[tuple[int, GroupLabel]] = []
        for number, section in enumerate(index.sections):
            while above and above[-1][0] >= section.level:
                above.pop()
            label = ROOT
            if section.title and (section.links or not is_generic(section.title)):
                label = GroupLabel(section.title, f"llms.txt#{number}")
                self._forest.place(label, above[-1][1] if above else ROOT)
                above.append((section.level, label))
            for page in filter(None, map(self._page_of, section.links)):
                if page not in indexed:
                    indexed[page] = label
                    if label != ROOT:
                        self._forest.place(page, label)
        return indexed

    def _page_of(self, link: LlmsLink) -> str | None:
        """A link in an llms.txt may lead to a page's Markdown instead of the page."""
        stem = re.sub(r"\.(?:mdx?|txt)$", "", link.url)
        folder = re.sub(r"/(?:index(?:\.html)?|README|content)$", "", stem)
        urls = (link.url, stem, f"{stem}/", f"{stem}.html", stem.removesuffix("/"), f"{folder}/")
        return next(filter(None, map(self._evidence.resolve, (*urls, folder))), None)

    def _follow(self, claims: Iterable[Claim]) -> None:
        for _, (head, children), owner in claims:
            if parent := self._head(head, children) if head else self._owner(owner):
                for key in self._keys(children):
                    self._forest.place(key, self._group_of(parent))

    def _head(self, head: MenuEntry, children: Sequence[MenuEntry]) -> Key:
        if head.is_label:
            # A page that the site's llms.txt forgot joins its neighbours there.
            sections = (self._indexed.get(child.url, ROOT) for child in children)
            return next((section for section in sections if section != ROOT), self._key(head))
        # The start page may also be the front page of the first group.
        is_named = not (is_generic(head.title) or head.title in self._site_name)
        if head.url == self._home and is_named:
            return GroupLabel(head.title, head.url)
        return self._key(head)

    def _owner(self, hub: str | None) -> str | None:
        """The parent for a contents page's list: that page, unless it lists the whole site."""
        if hub is None or self._is_root(hub):
            return None
        groups = filter(self._is_group, map(self._group_of, self._listed(hub).pages))
        return None if sum(self._forest.parent(key) == ROOT for key in groups) > 1 else hub

    def _is_root(self, url: str) -> bool:
        """Whether it is the start page, or a page beside it that leads to most of the site."""
        lists_most = 2 * len(self._listed(url).pages) > len(self._pages)
        is_broad = lists_most or self._trail_starts[url] > ROOT_CRUMB_SHARE * len(self._pages)
        return url == self._home or (is_broad and self._folders.is_top(self._folders.reach(url)))

    def _area(self, menu: SiteMenu) -> Key:
        """The group for the part of the site that shows a sidebar."""
        if self._home in menu.shown_on:
            return ROOT
        folders = self._folders
        listed = [url for b in menu.branches for url in self._claims.members(menu, b).pages]
        listed = [url for url in listed if url != self._home]
        folder = folders.shared([*listed, *menu.shown_on])
        name = self._titles.of_area(listed, menu.shown_on, folder)
        if folders.is_top(folder):
            return GroupLabel(name, listed[0]) if name else ROOT
        front = folders.leads.get(folder)
        if front and (front not in listed or self._forest.has_children(front)):
            return front
        label = GroupLabel(name, folder) if name else folders.label(folder)
        folders.nodes.setdefault(folder, label)
        return label

    def _place_top_level(self, menu: SiteMenu, area: Key) -> None:
        """Put a sidebar's top items beside those that breadcrumbs placed, or else in its area."""
        is_everywhere = self._home in menu.shown_on
        for top in (branch for branch in menu.branches if branch.parent is None):
            keys = self._keys(self._claims.members(menu, top).children)
            placed = Counter(filter(None, map(self._forest.parent, keys)))
            # An item may come again inside one of the others.
            for inner in (ROOT, *(key for key in placed if self._forest.top(key) in keys)):
                del placed[inner]
            parent = ROOT if is_everywhere else max(placed, key=placed.__getitem__, default=area)
            for key in keys:
                self._forest.place(key, parent)

    def _follow_trails(self) -> None:
        """Place pages by their "Up" links, and then by their breadcrumbs."""
        pages = self._evidence.pages
        for url in self._pages:
            if (up := pages[url].up) and up in self._pages and not self._is_root(up):
                self._forest.place(url, self._group_of(up))
        for url in self._pages:
            if self._forest.parent(url) is None:
                trail = [*map(self._group_of, self._trail(url, pages[url].breadcrumbs)), url]
                for child, parent in pairwise(reversed(trail)):
                    if not self._forest.place(child, parent):
                        break

    def _trail(self, url: str, crumbs: Sequence[Crumb]) -> list[Key]:
        """The keys of the page's breadcrumbs below the start page."""
        trail: list[Key] = []
        pages = [self._evidence.resolve(crumb.url) if crumb.url else None for crumb in crumbs]
        # A trail may end in the page itself, under a URL that the crawl does not know.
        if crumbs and crumbs[-1].title == self._evidence.pages[url].title and not pages[-1]:
            crumbs = crumbs[:-1]
        for number, crumb in enumerate(crumbs[: 2 * MAX_DEPTH]):
            page = pages[number] or crumb.url or ""
            if self._is_at_or_above_root(page):
                trail = []
            elif page in self._pages:
                trail.append(page)
            elif crumb.title:
                path = " > ".join(step.title for step in crumbs[:number])
                trail.append(GroupLabel(crumb.title, path))
        return [key for key in trail if key != url]

    def _is_at_or_above_root(self, url: str) -> bool:
        home = f"{own_folder(self._home)}/"
        return bool(url) and (self._is_root(url) or home.startswith(f"{own_folder(url)}/"))

    def _keep_apart(self, offered: Iterable[Key]) -> None:
        """Groups that the header or start page lists stay at the top, however their paths nest."""
        for key in map(self._group_of, offered):
            if isinstance(key, GroupLabel) or self._is_group(key):
                self._forest.place(key, ROOT)

    def _offered(self, branches: Iterable[Branch]) -> list[Key]:
        return self._keys(entry for top in branches if not top.parent for entry in top.children)

    def _follow_categories(self) -> set[str]:
        """Each page joins the largest of its categories, unless that only repeats its folder.

        Returns the categories' own pages, called "Name" or "Category:Name".
        """
        pages, posts = self._evidence.pages, self._claims.posts
        filed = [url for url in self._pages if pages[url].categories and url not in posts]
        sizes = Counter(name for url in filed for name in pages[url].categories)
        titles = {url: pages[url].title.split(":", 1)[-1] for url in self._evidence.listings}
        fronts = {url: name for url, name in titles.items() if name in sizes and url in self._pages}
        for url in (*fronts, *filed):
            name = fronts.get(url) or max(pages[url].categories, key=sizes.__getitem__)
            folders = map(name_key, self._folders.reach(url).split("/"))
            if sizes[name] > 1 and name_key(name) not in folders:
                self._forest.place(url, GroupLabel(name, "category"))
        return set(fronts)

    def _orders(self) -> Iterator[Sequence[Key]]:
        """Each sequence that the site puts pages in, from the most trusted to the least."""
        claims = self._claims
        yield list(self._indexed)
        lists = (claims.members(m, b).children for m in claims.sidebars for b in m.branches)
        yield from map(self._keys, sorted(lists, key=len, reverse=True))
        yield from self._posts_by_date()
        yield from sorted(self._evidence.chains(), key=len, reverse=True)
        offered = [url for url in self._listed(self._home).pages if url not in claims.posts]
        if claims.is_contents(self._home):
            yield offered
        yield from self._menu_orders()
        hubs = filter(self._is_group, self._evidence.listings)
        yield from sorted(map(self._within, hubs), key=len, reverse=True)
        yield list(filter(self._is_group, offered))

    def _posts_by_date(self) -> Iterable[list[str]]:
        """Each group's posts, newest first. One date for all is only a manual's build date."""
        posts, feeds = self._claims.posts, defaultdict(list)
        if len(set(posts.values())) > 1:
            for url in sorted(posts, key=posts.__getitem__, reverse=True):
                feeds[self._forest.parent(url)].append(url)
        return feeds.values()

    def _menu_orders(self) -> Iterator[Sequence[Key]]:
        claims, forest = self._claims, self._forest
        # "Contact" and its like join the start page, instead of each making a section.
        tabs = claims.tabs
        loose = [url for url in tabs if forest.parent(url) == ROOT and not forest.has_children(url)]
        yield [self._home, *loose]
        for menu in claims.menus:
            for branch in menu.branches:
                yield [key for key in self._keys(branch.children) if key not in loose]

    def _within(self, hub: str) -> list[str]:
        """The pages of its own group that a page lists. Its other links imply no order."""
        group, forest = self._group_of(hub), self._forest
        return [url for url in self._listed(hub).pages if forest.is_under(url, group)]

    def _listed(self, url: str) -> PageLists:
        return self._evidence.listings.get(url, PageLists((), (), False))

    def _is_group(self, key: Key) -> bool:
        return key in self._folders.led or self._forest.has_children(key)

    def _group_of(self, key: Key) -> Key:
        """For a folder's front page, the labelled group of that folder if there is one."""
        folder = self._folders.led.get(key, "") if isinstance(key, str) else ""
        return self._folders.nodes.get(folder, key)

    def _keys(self, entries: Iterable[MenuEntry]) -> list[Key]:
        return list(map(self._key, entries))

    def _key(self, entry: MenuEntry) -> Key:
        label = GroupLabel(entry.title, entry.url)
        is_page = not entry.is_label and entry.url in self._pages and label not in self._closed
        return entry.url if is_page else label
