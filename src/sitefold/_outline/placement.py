"""Gives every page its parent, asking the site's best sources first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from sitefold._formats.llms_txt import LlmsTxt
from sitefold._model.document import Crumb
from sitefold._model.outline import OutlineNode
from sitefold._outline.evidence import Branch, Evidence, MenuEntry, PageLists
from sitefold._outline.folders import Folders, own_folder
from sitefold._outline.forest import MAX_DEPTH, ROOT, Forest, GroupLabel, Key
from sitefold._outline.generated import category_pages, generated_pages
from sitefold._outline.posts import newest_first, post_dates

HOME_CONTENTS_SHARE = 0.25


class Placement:
    def __init__(self, evidence: Evidence, home: str, site_index: LlmsTxt | None) -> None:
        self._evidence = evidence
        self._home = home
        self._home_listing = _home_listing(evidence, home)
        self._forest = Forest(home)
        self._sidebars = evidence.sidebars()
        self._menus = [*self._sidebars, *evidence.home_bars]
        self._home_menus = evidence.without_tabs((*evidence.home_sidebars, *evidence.home_bars))
        in_menus = (entry.url for branch in self._menus for entry in branch.children)
        self._posts = post_dates(evidence, chain(in_menus, [home]))
        self._groups = _groups(self._menus)
        self._indexed = self._follow_site_index(site_index) if site_index else {}
        self.generated = [
            url
            for url in generated_pages(evidence, self._posts)
            if url != home and url not in self._indexed
        ]
        self._pages = dict.fromkeys(evidence.pages)
        for url in self.generated:
            del self._pages[url]
        self._folders = Folders(self._pages, home, evidence.listings)

    @property
    def is_home_a_feed(self) -> bool:
        """Whether the start page lists mostly posts, so that its first words are the newest's."""
        listed = self._home_listing.pages
        return 2 * sum(url in self._posts for url in listed) > len(listed)

    def tree(self) -> list[OutlineNode]:
        """Every page but the generated ones."""
        self._follow_sidebars()
        self._follow_up_links()
        self._follow_home_page()
        self._follow_breadcrumbs()
        self._place_sidebar_tops()
        self._keep_offered_groups_apart()
        category_names = self._follow_categories()
        self._follow_contents_pages()
        self._folders.place_all(self._forest, self._pages, self._posts)
        # A menu's word for a group, "Guide", says more than its page's title, "Introduction".
        names = category_names | {
            entry.url: entry.title
            for branch in reversed(self._menus)
            for entry in branch.children
            if self._key(entry) == entry.url and self._forest.has_children(entry.url)
        }

        def title(key: Key) -> str:
            if isinstance(key, GroupLabel):
                return key.title
            return names.get(key) or self._evidence.pages[key].title

        posts_last = sorted(self._pages, key=self._posts.__contains__)
        return self._forest.freeze(posts_last, self._orders(), title)

    def _orders(self) -> Iterator[Sequence[Key]]:
        evidence = self._evidence
        yield list(self._indexed)
        for branch in sorted(self._sidebars, key=lambda branch: -len(branch.children)):
            yield self._keys(branch.children)
        yield from self._post_orders()
        yield from sorted(evidence.chains(), key=len, reverse=True)
        offered = [url for url in self._home_listing.pages if url not in self._posts]
        if self._home_listing.branches:
            yield offered
        # "Contact" and its like join the start page, instead of each making a section.
        loose = [
            entry.url
            for bar in evidence.home_bars
            for entry in bar.children
            if self._is_loose(entry)
        ]
        yield [self._home, *loose]
        for branch in self._home_menus:
            yield [key for key in self._keys(branch.children) if key not in loose]
        listings = evidence.listings
        for url in listings:
            if url != self._home and self._forest.has_children(url):
                yield listings[url].pages
        yield offered

    def _is_loose(self, entry: MenuEntry) -> bool:
        is_top = not entry.is_label and self._forest.parent(entry.url) == ROOT
        return is_top and not self._forest.has_children(entry.url)

    def _post_orders(self) -> Iterable[list[str]]:
        """Dates order the posts of a group, and not the groups."""
        groups: dict[Key | None, list[str]] = defaultdict(list)
        for url in newest_first(self._posts):
            groups[self._forest.parent(url)].append(url)
        return groups.values()

    def _follow_site_index(self, index: LlmsTxt) -> dict[str, Key]:
        """Returns the pages that it lists, in order, each with its section."""
        indexed: dict[str, Key] = {}
        above: list[tuple[int, GroupLabel]] = []
        for number, section in enumerate(index.sections):
            while above and above[-1][0] >= section.level:
                above.pop()
            label = ROOT
            if section.title:
                label = GroupLabel(section.title, f"llms.txt#{number}")
                self._forest.place(label, above[-1][1] if above else ROOT)
                above.append((section.level, label))
            for link in section.links:
                page = next(filter(None, map(self._evidence.resolve, _spellings(link.url))), None)
                if page and page not in indexed:
                    indexed[page] = label
                    if label != ROOT:
                        self._forest.place(page, label)
        return indexed

    def _follow_sidebars(self) -> None:
        for head, children in self._sidebars:
            if head is None or not (head.is_label or head.url in self._pages):
                continue
            parent = self._key(head)
            if head.is_label:
                # A page that the site's llms.txt forgot joins its neighbours there.
                sections = (self._indexed.get(child.url, ROOT) for child in children)
                parent = next((section for section in sections if section != ROOT), parent)
            for child in self._keys(children):
                self._forest.place(child, parent)

    def _follow_up_links(self) -> None:
        for url in self._pages:
            up = self._evidence.pages[url].up
            if up is not None and up != self._home and up in self._pages:
                self._forest.place(url, up)

    def _follow_breadcrumbs(self) -> None:
        for url in self._pages:
            if self._forest.parent(url) is None:
                trail = [*self._trail(url, self._evidence.pages[url].breadcrumbs), url]
                for child, parent in pairwise(reversed(trail)):
                    if not self._forest.place(child, parent):
                        break

    def _trail(self, url: str, crumbs: Sequence[Crumb]) -> list[Key]:
        """The crumbs below the start page."""
        trail: list[Key] = []
        home = f"{own_folder(self._home)}/"
        # A trail may end in the page itself, under an address that the crawl does not know.
        is_closed = crumbs and crumbs[-1].title == self._evidence.pages[url].title
        if is_closed and not self._is_page(crumbs[-1].url):
            crumbs = crumbs[:-1]
        for number, crumb in enumerate(crumbs[: 2 * MAX_DEPTH]):
            page = crumb.url and self._evidence.resolve(crumb.url)
            if page and page != self._home and page in self._pages:
                trail += [page] if page != url else []
            elif page == self._home or (crumb.url and home.startswith(f"{own_folder(crumb.url)}/")):
                trail = []
            elif crumb.title:
                path = " > ".join(step.title for step in crumbs[:number])
                trail.append(GroupLabel(crumb.title, path))
        return trail

    def _is_group(self, key: Key) -> bool:
        return key in self._folders.led or self._forest.has_children(key)

    def _is_page(self, url: str | None) -> bool:
        return url is not None and self._evidence.resolve(url) is not None

    def _place_sidebar_tops(self) -> None:
        """A sidebar that only one part of the site shows makes that part a section."""
        forest = self._forest
        tabs = {
            forest.top(entry.url): GroupLabel(entry.title, f"tab:{entry.url}")
            for branch in reversed(self._evidence.home_bars)
            for entry in reversed(branch.children)
            if not entry.is_label
        }
        tabs.pop(ROOT, None)
        everywhere = set(self._evidence.home_sidebars)
        for branch in self._sidebars:
            if branch.parent is not None:
                continue
            keys = self._keys(branch.children)
            if not keys:
                continue
            parents = (
                *([ROOT] if branch in everywhere else []),
                *filter(None, map(forest.parent, keys)),
                *filter(None, map(tabs.get, keys)),
                self._folders.shared_parent(child.url for child in branch.children),
            )
            for key in keys:
                forest.place(key, parents[0])

    def _follow_home_page(self) -> None:
        for branch in (*self._home_menus, *self._home_listing.branches):
            if branch.parent is not None:
                self._claim(branch.parent, branch.children, ROOT)

    def _keep_offered_groups_apart(self) -> None:
        """Groups that the start page offers side by side stay so, however their paths nest."""
        pages = self._evidence.pages
        tabs = [entry.url for branch in self._evidence.home_bars for entry in branch.children]
        for url in (*tabs, *self._home_listing.pages):
            is_filed = url in self._posts or (url in pages and pages[url].categories)
            if self._is_group(url) and not is_filed:
                self._forest.place(url, ROOT)

    def _follow_contents_pages(self) -> None:
        folders, listings = self._folders, self._evidence.listings
        hubs = [url for url in listings if listings[url].is_contents and url in self._pages]
        links = {
            (url, page)
            for url in (*hubs, *folders.led)
            if url in listings
            for page in listings[url].pages
        }

        def may_claim(hub: str, page: str) -> bool:
            """Pages that list each other, or that their folder's front page lists, are peers."""
            lead = folders.lead_of(page)
            is_peer = (page, hub) in links or (lead != hub and (lead, page) in links)
            return not is_peer and own_folder(page).startswith(f"{folders.reach(hub)}/")

        # The hub of the deepest folder knows its pages best.
        for hub in sorted(hubs, key=lambda url: -folders.reach(url).count("/")):
            branches = listings[hub].branches
            owner = ROOT if self._lists_sections(branches[0]) else hub
            for head, children in branches if hub != self._home else ():
                self._claim(head, [entry for entry in children if may_claim(hub, entry.url)], owner)

    def _lists_sections(self, branch: Branch) -> bool:
        """The contents page of the whole site is not the parent of what it lists."""
        keys = filter(self._is_group, self._keys(branch.children))
        return sum(self._forest.parent(key) == ROOT for key in keys) > 1

    def _claim(self, head: MenuEntry | None, children: Sequence[MenuEntry], owner: Key) -> None:
        """Follow one page's word. A heading over a single page is not worth a group."""
        free = [
            key
            for key in self._keys(children)
            if self._forest.parent(key) is None and key not in self._posts
        ]
        parent = self._key(head) if head else owner
        if isinstance(parent, GroupLabel) and head is not None:
            lead = self._folders.lead_of(head.url)
            if lead is not None and self._evidence.pages[lead].title == head.title:
                parent = lead
            elif len(free) == 1 and isinstance(free[0], str):
                parent = owner
        if parent not in (ROOT, self._home) and (
            isinstance(parent, GroupLabel) or parent in self._pages
        ):
            for key in free:
                self._forest.place(key, parent)

    def _follow_categories(self) -> dict[str, str]:
        """Each page joins the largest of its categories. Returns the names of categories' pages."""
        pages, forest = self._evidence.pages, self._forest
        filed = [url for url in self._pages if pages[url].categories and url not in self._posts]
        sizes = Counter(name for url in filed for name in pages[url].categories)
        fronts = category_pages(self._evidence, sizes)
        fronts = {name: url for name, url in fronts.items() if url in self._pages}
        for url in filed:
            name = max(pages[url].categories, key=sizes.__getitem__)
            if sizes[name] > 1:
                forest.place(url, fronts.get(name) or GroupLabel(name, "category"))
        groups = {url: name for name, url in fronts.items() if forest.has_children(url)}
        for url in groups:
            forest.place(url, ROOT)
        return groups

    def _keys(self, entries: Iterable[MenuEntry]) -> list[Key]:
        return list(map(self._key, entries))

    def _key(self, entry: MenuEntry) -> Key:
        label = GroupLabel(entry.title, entry.url)
        return label if entry.is_label or label in self._groups else entry.url


def _home_listing(evidence: Evidence, home: str) -> PageLists:
    """Amid prose, a start page's lists are the site's contents only if they lead to much of it."""
    listing = evidence.listings.get(home, PageLists((), (), False))
    is_broad = len(listing.pages) >= HOME_CONTENTS_SHARE * len(evidence.pages)
    return listing if listing.is_contents or is_broad else listing._replace(branches=())


def _groups(branches: Iterable[Branch]) -> set[GroupLabel]:
    """Labels that a menu may show as a link to their first page while they are closed."""
    return {
        GroupLabel(head.title, head.url)
        for head, children in branches
        if head and head.is_label and MenuEntry(head.title, head.url) not in children
    }


def _spellings(url: str) -> Iterator[str]:
    """A link in an llms.txt may lead to a page's own Markdown instead of the page."""
    yield url
    stem = re.sub(r"\.(?:mdx?|txt)$", "", url)
    yield from (stem, f"{stem}/", f"{stem}.html", stem.removesuffix("/"))
    folder = re.sub(r"/(?:index(?:\.html)?|README|content)$", "", stem)
    yield from (f"{folder}/", folder)
