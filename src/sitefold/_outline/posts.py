"""The entries of a blog or a journal, which go by date and not by the lists that show them."""

import re
import sys
from collections.abc import Iterable

from sitefold._outline.evidence import Evidence

_DATE = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)(?:[/-](\d\d))?(?=[/-])")


def post_dates(evidence: Evidence, in_menus: Iterable[str]) -> dict[str, str]:
    """The date of each post. A page that a menu or a parent page has is no post, dated or not."""
    dates = {}
    for url, page in evidence.pages.items():
        in_path = _DATE.search(url)
        day = page.posted or ("-".join(in_path.groups("00")) if in_path else "")
        if day and page.up is None:
            dates[url] = sys.intern(day)
    for url in in_menus:
        dates.pop(url, None)
    return dates


def newest_first(dates: dict[str, str]) -> list[str]:
    """One date for all is the day on which a manual was made, and orders nothing."""
    if len(set(dates.values())) < 2:
        return []
    return sorted(dates, key=dates.__getitem__, reverse=True)
