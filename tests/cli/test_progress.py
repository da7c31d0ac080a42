from itertools import count
from queue import SimpleQueue

from sitefold._cli import progress
from sitefold._model import work


def test_a_step_that_reports_nothing_still_gives_signs_of_life(monkeypatch):
    lines = SimpleQueue()
    monkeypatch.setattr(progress, "LINE_EVERY_SECONDS", 0.01)
    monkeypatch.setattr(progress, "notice", lines.put)

    def wait_for(text):
        return next(line for line in iter(lambda: lines.get(timeout=30), None) if text in line)

    with progress.showing_progress() as report:
        report("Writing", 3, 1200)
        assert wait_for(" of ") == "Writing: 3 of 1,200 pages, 0.0/s"
        assert wait_for("still").startswith("Writing: still working")


def test_a_loop_is_reported_once_a_second(monkeypatch):
    monkeypatch.setattr(work, "monotonic", count(step=0.25).__next__)
    reports = []
    items = work.counted("abcdefghi", "Ordering", lambda *report: reports.append(report))
    assert "".join(items) == "abcdefghi"
    assert reports == [("Ordering", 3, 9), ("Ordering", 7, 9)]
