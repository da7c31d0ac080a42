"""Changed text is published, unless two fetches in one build show that it changes by itself."""

from itertools import count

import pytest

from tests.support.builds import build, corpus, stamps
from tests.support.prose import paragraph
from tests.support.site import page


def home(sentence):
    return page("Plans", f"{paragraph('/')}<p>{sentence}</p>")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Allows 1000 hits per day.", "Allows 100 hits per day."),
        ("Backups made over 90 days ago go.", "Backups made over 7 days ago go."),
        ("Viewed 12 times.", "Viewed 13 times."),
        ("We open at 9:00.", "We open at 10:00."),
    ],
)
def test_an_edited_figure_is_published(serve, old, new):
    site = serve({"/": home(old)})
    build(site.url())
    site.routes["/"] = home(new)
    assert build(site.url()).counts["changed"] == 1
    assert new in corpus()[site.url()]["text"]


def test_a_figure_that_moves_on_every_request_changes_nothing(serve):
    ticks = count()
    site = serve({"/": lambda _: home(f"Made in 0.0{next(ticks)} s, for 1000 hits.")})
    build(site.url())
    before = stamps()
    for _ in range(2):
        build(site.url())
        assert stamps() == before


@pytest.mark.parametrize("edited", ["for 100 hits", "for 1000 visits"])
def test_an_edit_beside_such_a_figure_is_published(serve, edited):
    ticks, words = count(), ["for 1000 hits"]
    site = serve({"/": lambda _: home(f"Made in 0.0{next(ticks)} s, {words[-1]}.")})
    build(site.url())
    words.append(edited)
    build(site.url())
    assert edited in corpus()[site.url()]["text"]
