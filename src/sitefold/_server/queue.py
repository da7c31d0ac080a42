"""A server's bounded queue of fetches, shared fairly between sites."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

from sitefold._model.errors import SitefoldError


class BusyError(SitefoldError):
    pass


@dataclass(eq=False)
class Place:
    site: str
    is_lost: bool = False
    work: asyncio.Timeout | None = None

    def lose(self) -> None:
        self.is_lost = True
        if self.work and not self.work.expired():
            self.work.reschedule(0)


class Queue:
    """One site may fill it. A fetch of another site then evicts the busiest site's newest."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._places: dict[str, list[Place]] = {}

    @contextmanager
    def places(self, sites: Sequence[str]) -> Iterator[list[Place]]:
        """A place for each, or BusyError at once."""
        for site in self._to_make_room(sites):
            place = self._places[site][-1]
            self._leave(place)
            place.lose()
        places = [Place(site) for site in sites]
        for place in places:
            self._places.setdefault(place.site, []).append(place)
        try:
            yield places
        finally:
            for place in places:
                self._leave(place)

    @asynccontextmanager
    async def using(self, place: Place) -> AsyncIterator[None]:
        """The work inside ends with BusyError if the place is lost."""
        lost = BusyError(f"Too many fetches of {place.site} are waiting. Try again shortly.")
        if place.is_lost:
            raise lost
        try:
            async with asyncio.timeout(None) as place.work:
                yield
        except TimeoutError:
            if place.is_lost:
                raise lost from None
            raise
        finally:
            place.work = None
            self._leave(place)

    def _to_make_room(self, wanted: Sequence[str]) -> list[str]:
        counts = Counter({site: len(places) for site, places in self._places.items()})
        counts.update(wanted)
        own, losers = set(wanted), []
        for _ in range(counts.total() - self.size):
            site = max(counts, key=lambda site: (counts[site], site in own))
            if site in own:
                raise BusyError("Too many fetches are waiting. Try again shortly.")
            counts[site] -= 1
            losers.append(site)
        return losers

    def _leave(self, place: Place) -> None:
        if place in (places := self._places.get(place.site, [])):
            places.remove(place)
            if not places:
                del self._places[place.site]
