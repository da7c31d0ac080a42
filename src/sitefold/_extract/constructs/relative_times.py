"""Replaces a relative time such as "3 min. ago" with the absolute time in its markup."""

import re

from turbohtml import Text

from sitefold._extract.read.dates import AGE, find_day
from sitefold._extract.tree import Region, attribute, text_of

# Forges and trackers keep the time in a tooltip.
_STAMPED = (
    "time, relative-time, time-ago, :is(span, abbr, a, td)[title*=':'][title*='20'], abbr.timeago"
)
_AGO = re.compile(r"^\s+ago\b")
_LONGEST_STAMP = 40


def replace_relative_times(region: Region) -> None:
    for element in region.select(_STAMPED):
        if len(element) > 2 or not AGE.fullmatch(text_of(element)):
            continue
        for stamp in (attribute(element, "datetime"), attribute(element, "title")):
            if day := find_day(stamp):
                element.set_text(stamp[day.start :][:_LONGEST_STAMP].strip())
                if isinstance(after := element.next_sibling, Text):
                    after.data = _AGO.sub("", after.data)
                break
