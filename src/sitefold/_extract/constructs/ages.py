"""An age such as "3 min. ago" is true only for a moment, so it gives way to the time behind it."""

import re

from turbohtml import Text

from sitefold._extract.read.dates import find_day
from sitefold._extract.tree import Region, attribute, text_of

# Forges and trackers keep the time in a tooltip.
_STAMPED = (
    "time, relative-time, time-ago, :is(span, abbr, a, td)[title*=':'][title*='20'], abbr.timeago"
)
_UNIT = r"(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|mo|months?|y|years?)"
_AGE = re.compile(
    rf"(?:(?:about|over|almost|less than) )?(?:\d+ ?|an? ){_UNIT}\.?|today|yesterday|(?:just )?now"
    r"|last (?:week|month|year)|.{1,30}(?: ago| fa| geleden| temu| назад| sedan| önce|前)"
    r"|(?:vor|il y a|hace|há) .{1,30}",
    re.IGNORECASE,
)
_AGO = re.compile(r"^\s+ago\b")
_LONGEST_STAMP = 40


def replace_ages(region: Region) -> None:
    for element in region.select(_STAMPED):
        if len(element) > 2 or not _AGE.fullmatch(text_of(element)):
            continue
        for stamp in (attribute(element, "datetime"), attribute(element, "title")):
            if day := find_day(stamp):
                element.set_text(stamp[day.start :][:_LONGEST_STAMP].strip())
                if isinstance(after := element.next_sibling, Text):
                    after.data = _AGO.sub("", after.data)
                break
