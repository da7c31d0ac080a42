"""Decides when work in progress is worth saving."""

import time
from collections.abc import Callable

EVERY_PAGES = 5
# A save takes longer as the index grows; waiting in proportion keeps the whole run linear.
_WORK_PER_SAVE = 20


class Checkpoints:
    def __init__(self, save: Callable[[], None]) -> None:
        self._save = save
        self._unsaved = 0
        self._not_before = 0.0

    def page_done(self) -> None:
        self._unsaved += 1
        if self._unsaved >= EVERY_PAGES and time.monotonic() >= self._not_before:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            began = time.process_time()
            self._save()
            self._unsaved = 0
            self._not_before = time.monotonic() + _WORK_PER_SAVE * (time.process_time() - began)
