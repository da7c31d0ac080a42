"""Parses dates in the formats and languages that pages use."""

import re
from datetime import date
from typing import NamedTuple

from sitefold._model.months import MONTH_NAMES

_MONTHS = {name: n for n, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.|º)?"
_NAME = r"(?P<month>[^\W\d_]{3,12})\.?"
_FORMS = tuple(
    re.compile(rf"(?<![\d.]){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}(?:[-/]|\s?[.年년]\s?)(?P<month>\d\d?)(?:[-/]|\s?[.月월]\s?)(?P<day>\d\d?)",
        rf"{_ORDINAL}[ -](?:of |de )?{_NAME},?[ -](?:de )?{_YEAR}",
        rf"\b{_NAME} {_ORDINAL}(?:, ?| | [\d:]{{8}} (?:[A-Z]+ )?){_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<day>\d\d?)(?P<unordered>[-/])(?P<month>\d\d?)[-/]{_YEAR}",
        # "01.02.23" could be a version number, unless a time follows.
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[0-3]\d)(?=\W{1,3}\d\d?:\d\d)",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
)
_ANY_YEAR = re.compile(rf"{_YEAR}|\.\d\d\.\d")
_LONGEST_TEXT = 200
# What software writes for a date that was never set.
_UNSET = ("1970-01-01", "1969-12-31", "1900-01-01")
_UNIT = r"(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|mo|months?|y|years?)"
AGE = re.compile(
    rf"(?:(?:about|over|almost|less than) )?(?:\d+ ?|an? ){_UNIT}\.?|today|yesterday|(?:just )?now"
    r"|last (?:week|month|year)|.{1,30}(?: ago| fa| geleden| temu| назад| sedan| önce|前)"
    r"|(?:vor|il y a|hace|há) .{1,30}",
    re.IGNORECASE,
)


class Day(NamedTuple):
    iso: str
    start: int
    end: int


def find_day(text: str) -> Day | None:
    """The first unambiguous date in the text. 03/04/2025 is ambiguous."""
    text = text[:_LONGEST_TEXT]
    if not _ANY_YEAR.search(text):
        return None
    days = (_day(found) for form in _FORMS for found in form.finditer(text))
    return min(filter(None, days), key=lambda day: day.start, default=None)


def day_of(*texts: str) -> str:
    """The first day that one of the texts names, as YYYY-MM-DD; or nothing."""
    return next((day.iso for day in map(find_day, texts) if day), "")


def _day(found: re.Match[str]) -> Day | None:
    year, day, name = int(found["year"]), int(found["day"]), found["month"]
    month = int(name) if name.isdecimal() else _MONTHS.get(name.lower(), 0)
    if "unordered" in found.re.groupindex:
        if day != month and max(day, month) <= 12:
            return None
        month, day = sorted((day, month))
    try:
        iso = date(year if year > 99 else 2000 + year, month, day).isoformat()
    except ValueError:
        return None
    return None if iso in _UNSET else Day(iso, *found.span())
