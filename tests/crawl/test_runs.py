"""How long a run that was cut short can be taken up again."""

from types import SimpleNamespace

import pytest

import sitefold
from tests.support.prose import paragraph
from tests.support.site import page

HOUR = 3600


@pytest.mark.parametrize(("idle_hours", "resumes"), [(11, True), (13, False)])
def test_the_hours_to_resume_in_start_when_a_long_run_stops(
    serve, monkeypatch, idle_hours, resumes
):
    clock = SimpleNamespace(now=0, time=lambda: clock.now)
    monkeypatch.setattr("sitefold._crawl.runs.time", clock)
    monkeypatch.setattr("sitefold._crawl.crawler.VISITS_BETWEEN_HEARTBEATS", 1)
    pages = {f"/part-{n}.html": page(f"Part {n}", paragraph(n)) for n in range(12)}
    site = serve({"/": page("Home", links=list(pages)), **pages})

    def slowly(phase, done, total):
        if done >= 8:
            raise InterruptedError
        clock.now = done * 5 * HOUR

    with pytest.raises(InterruptedError):
        sitefold.build(site.url(), delay=0, progress=slowly)
    assert clock.now > 24 * HOUR
    clock.now += idle_hours * HOUR
    notices = []
    sitefold.build(site.url(), delay=0, notify=notices.append)
    assert any("Resuming" in notice for notice in notices) is resumes
