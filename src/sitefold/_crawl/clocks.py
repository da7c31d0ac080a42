"""Tells a page that merely prints the time, or counts its visitors, from one that has changed."""

import re
from datetime import datetime, timedelta

_DAY = 24 * 3600
_SECONDS_OFF = 90
_TIME = re.compile(r"(?<![\d:])([012]?\d):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CALENDAR = re.compile(
    r"\b(?:(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*|(?:mon|tue|wed|thu|fri|sat|sun)"
    r"[a-z]*|[ap]\.?m)\b|\d+(?:st|nd|rd|th)?"
)
_RUNNING = re.compile(
    r"(?:\d+|an?|one) (?:sec|min|hour|day|week|month|year)\w* ago"
    r"|(?:generated|rendered|served|executed|created) in [\d.,]+ ?(?:ms|s|sec\w*)\b"
    r"|(?:viewed|accessed|read|visited) [\d.,]+ times?"
    r"|(?:views|hits):? \**[\d.,]+|[\d.,]+ (?:views|hits)"
)


def differs_by_the_clock(old: str, old_time: str, new: str, new_time: str) -> bool:
    """Whether two texts, fetched at these times, say the same apart from that."""
    before, after = old.lower().split("\n"), new.lower().split("\n")
    if len(before) != len(after) or not (old_time and new_time):
        return False
    then, now = datetime.fromisoformat(old_time), datetime.fromisoformat(new_time)
    cased = zip(old.split("\n"), new.split("\n"), before, after, strict=True)
    return all(
        shown == was or (one != other and _is_clock(one, then, other, now))
        for was, shown, one, other in cased
    )


def _is_clock(old: str, then: datetime, new: str, now: datetime) -> bool:
    old, new = _RUNNING.sub("", old), _RUNNING.sub("", new)
    if _CALENDAR.sub("", old) != _CALENDAR.sub("", new):
        return False
    changed = [
        pair for pair in zip(_TIME.finditer(old), _TIME.finditer(new), strict=False)
        if pair[0][0] != pair[1][0]
    ]  # fmt: skip
    for one, other in changed:
        # Both show the time of their fetch, in one and the same time zone.
        zone = _seconds_in(one) - then.timestamp()
        if _off(zone, 900) or _off(_seconds_in(other) - now.timestamp() - zone, _DAY // 2):
            return False
    numbers = zip(*(_NUMBER.findall(_TIME.sub("", line)) for line in (old, new)), strict=False)
    return all(
        one == other or (_tells(one, then, old) and _tells(other, now, new))
        for one, other in numbers
    ) and (old == new or bool(changed) or _NUMBER.findall(old) != _NUMBER.findall(new))


def _seconds_in(time: re.Match[str]) -> int:
    return int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3] or 30)


def _off(seconds: float, period: int) -> bool:
    return _SECONDS_OFF < seconds % period < period - _SECONDS_OFF


def _tells(number: str, moment: datetime, line: str) -> bool:
    """Whether a number is the moment as a computer counts it, or a part of its date."""
    value = float(number.replace(",", "."))
    if any(abs(value / unit - moment.timestamp()) < _SECONDS_OFF for unit in (1, 1e3, 1e6, 1e9)):
        return True
    days = (moment + timedelta(hours=hours) for hours in (-12, 0, 14))
    numbers = {int(digits) for digits in re.findall(r"\d{1,4}", line)}
    parts = {int(digits) for digits in re.findall(r"\d{1,4}", number)}
    return any(
        {day.year, day.day} <= numbers and parts <= {day.year, day.month, day.day} for day in days
    )
