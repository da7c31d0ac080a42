import random
from itertools import zip_longest

import pytest

from sitefold._model.document import Definition, Document, Heading
from sitefold._outline.describe import SiteWording, Wording, describe


def page(lead="", headings=(), names=(), title="jobs", body=""):
    return Document(
        markdown=f"# {title}\n\n{body}",
        title=title,
        lead=lead,
        headings=(Heading(1, title, None), *(Heading(2, text, None) for text in headings)),
        definitions=tuple(Definition(name, None, 0) for name in names),
    )


def on_site(*documents, metas=(), folders=()):
    """The descriptions of these pages, as one site."""
    pages = [
        Wording(f"https://a.example/{folder or 'd'}/{n}", one.title, describe(one), meta or "")
        for n, (one, meta, folder) in enumerate(zip_longest(documents, metas, folders))
    ]
    site = SiteWording(
        {page.url: page for page in pages},
        lambda url: documents[int(url.rpartition("/")[2])].markdown,
    )
    return list(map(site.description, pages))


def with_meta(document, meta):
    return on_site(document, metas=[meta])[0]


def test_the_opening_then_headings_then_names():
    document = page(
        "The jobs module provides a queue",
        ["Introduction", "2.1. Retries", "A queue", "See also"],
        ["jobs.Worker", "jobs.Worker.stop", "jobs.run", "--dry-run", "server.port"],
    )
    expected = "Provides a queue. Covers: Retries, Worker, stop, run, --dry-run, server.port."
    assert describe(document) == expected


def test_many_names_leave_room_for_the_first_sentence_and_the_main_headings():
    first = "It runs jobs, e.g. mail, in v1.2 of the queue."
    names = [f"name{number}" for number in range(100)]
    line = describe(page(f"{first} More follows. " * 9, ["Retries and their limits"], names))
    assert line.startswith(f"{first} Covers: Retries and their limits, name0, name1, ")
    assert 285 < len(line) <= 300


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("One is here. Two is there. " + "Long " * 80, "One is here. Two is there."),
        ("A queue can retry a job, for example:", "A queue can retry a job."),
        ("jobs — run a queue", "Run a queue."),
        ("これは説明です。" + "長" * 400, "これは説明です。"),
        ("word " * 50 + "end, " + "word " * 50, "word " * 50 + "end…"),
    ],
)
def test_without_topics_the_lead_fills_the_line(lead, expected):
    assert describe(page(lead)) == expected


def test_a_contents_page_names_its_top_level_and_a_bare_table_has_no_line():
    entries = (
        "- [3.1. Introduction](a)",
        "- [3.2. Views](b)",
        "  - [Deep](c)",
        "- [3.3. `Keys`](d)",
    )
    assert describe(page(body="\n".join(entries))) == "Covers: Views, Keys."
    assert describe(page(body="| a | b |\n|---|---|\n")) == describe(page()) == ""
    assert describe(page(body="- [The Lark Group](a)")) == ""


def test_only_a_pages_own_meta_description_replaces_the_opening():
    everywhere, unique = "The best queue that there is.", "How limits keep a queue healthy"
    metas = [everywhere, everywhere, "Jobs", "Queue, Python, Jobs, Home", unique]
    lines = on_site(
        *(page(f"The opening of page {n}.", title=f"T{n}") for n in range(5)), metas=metas
    )
    assert lines == [*(f"The opening of page {n}." for n in range(4)), f"{unique}."]


def test_a_description_is_one_short_line():
    rng = random.Random(0)

    def text(most):
        pieces = ["word", "Xy", ". ", " ", "\n", ", ", "語", "。", ":", "?", "Covers: ", "a.b"]
        return "".join(rng.choices(pieces, k=rng.randint(0, most)))

    for _ in range(500):
        document = page(text(200), [text(9) for _ in range(20)], [text(5)], body=text(200))
        for line in (describe(document), with_meta(document, text(200))):
            assert len(line) <= 300
            assert "\n" not in line


def test_signatures_in_headings_are_names():
    headings = ["jobs.add(task[, delay])", "Class: Queue", "Limits (optional)", "jobs.size"]
    assert describe(page(headings=headings)) == "Covers: Limits (optional), add, Queue, size."


def test_topics_with_commas_stay_apart():
    document = page(headings=["2.0, Drizzle", "1.0, Overcast"])
    assert with_meta(document, "All the releases so far.") == (
        "All the releases so far. Covers: 2.0, Drizzle; 1.0, Overcast."
    )


def test_a_sentence_in_a_callout_stands_in_for_a_paragraph():
    body = "```\nThis code is not a sentence.\n```\n\n> [!NOTE]\n> It has moved to [a new page](a)."
    assert describe(page(body=body)) == "It has moved to a new page."


def test_a_meta_description_that_was_cut_off_ends_with_its_last_whole_sentence():
    assert with_meta(page(), "The queue runs quickly. Before you...") == "The queue runs quickly."
    assert with_meta(page(), "The queue runs quickly and...") == "The queue runs quickly and..."


def test_a_signature_may_end_with_its_return_type():
    headings = ["append(file: File) -> None", "size(): number"]
    assert describe(page(headings=headings)) == "Covers: append, size."


def test_a_lone_topic_is_not_cut_at_its_own_commas():
    document = page("Some words to open with.", ["Arrays, unions, and enums"])
    meta = "What to do about arrays and unions."
    assert with_meta(document, meta) == f"{meta} Covers: Arrays, unions, and enums."


REAL = "A queue runs each job in a worker of its own."


@pytest.mark.parametrize(
    "opening",
    [
        "By Fern Oak and Ash Elm, for the project's weekly newsletter.",
        "Posted on 6 May 2021 by the team that runs the project.",
        "Last updated on 6 May 2021, when the new release came out.",
        "Update (May 2021): the options below have other names now.",
        "You are viewing the documentation for an older release.",
        "This article was originally published on the company's blog.",
        "Posted 2013-01-01, a few seconds read (About 18 words)",
        "Copyright © 1996–2026 The Global Queue Development Group.",
        "© 2026 The Global Queue Development Group and others.",
        "欢迎使用Icarus！",
        "Hello again!! :wave:",
        "Note that the addresses above end with @example.org.",
        "Before you begin, make sure that you have a cluster.",
        "Direct Known Subclasses:",
        "T - the type of the jobs that it takes.",
        "For more details, see the guide to installation.",
        "To install it, run the following command in a shell:",
        "and the worker then takes jobs of this form:",
        "Queues are voodoo. Good voodoo, but still voodoo. -- Fern Oak",
        "Hello everyone, and a happy new year!",
        "Welcome to the documentation of the finest queue!",
    ],
)
def test_a_byline_a_note_a_banner_or_a_greeting_gives_way_to_the_text(opening):
    assert describe(page(opening, body=f"{opening}\n\n{REAL}")) == REAL
    assert with_meta(page(REAL), opening) == REAL


@pytest.mark.parametrize(
    "lead",
    [
        "Run each job once, even if this machine restarts.",
        "A - B testing splits the jobs between two workers.",
        "Jobs wait in a queue — First In First Out.",
        "Copyright lasts for 70 years after the author's death.",
        "By default, a queue runs one job at a time.",
        "Update a job's fields without running it again.",
        "Updated rows are written back when the queue stops.",
        "Hello messages open a connection, and name the worker.",
        "Welcome emails are sent when an account is made.",
        "This page explains how translated strings are loaded.",
    ],
)
def test_prose_that_only_starts_like_one_stays(lead):
    assert describe(page(lead)).lower() in lead.lower() and describe(page(lead))


def test_a_sentence_that_only_introduces_a_list_is_dropped():
    assert describe(page(f"{REAL} The options are")) == REAL


def test_a_long_sentence_keeps_its_main_clause():
    first = (
        "While most people think of workers, of retries and of rate limits when they first hear "
        "of a queue and its many jobs, it is the store, with its journal and its locks, that "
        "keeps each of them safe through a restart."
    )
    assert describe(page(first, [f"Part {n}" for n in range(99)])).startswith(first)


def test_an_initial_ends_no_sentence():
    first = "The idea dates back to I. J. Good and Dr. Oak."
    assert describe(page(f"{first} It " + "grew " * 80)) == first


def test_a_sentence_that_ends_in_a_colon_goes_on_in_its_list():
    lead = "This release mends two faults:"
    line = describe(page(lead, body=f"{lead}\n\n- A [crash](a) at start.\n- A leak\n"))
    assert line == f"{lead} A crash at start; A leak."


def test_another_pages_teaser_and_a_card_at_the_foot_describe_nothing():
    teaser = f"## [Queues](/q)\n\n{REAL}\n\n## [Workers](/w)\n\nMore."
    assert describe(page(REAL, ["Queues", "Workers"], body=teaser)) == "Covers: Queues, Workers."
    card = "".join(f"## {name}\n\n- x\n\n" for name in "ABCD") + REAL
    assert describe(page(REAL, body=card)) == ""


@pytest.mark.parametrize(
    ("heading", "first", "is_about_the_page"),
    [
        ("Disclaimer", "Nothing here is a guarantee of any kind.", False),
        ("Note", "Jobs only run on Unix.", False),
        ("Background", "Nothing here is a guarantee of any kind.", True),
        ("Basics", "Jobs wait in a queue until a worker is free.", True),
    ],
)
def test_a_first_part_opens_the_line_only_if_it_is_about_the_page(
    heading, first, is_about_the_page
):
    body = f"## {heading}\n\n{first}\n\n## Limits\n\n## Retries"
    assert (
        describe(page(first, ["Limits", "Retries"], body=body)).startswith(first)
        == is_about_the_page
    )


def test_an_excerpt_of_the_page_in_its_meta_description_gives_way_to_the_paragraph():
    assert with_meta(page(REAL), f"Queues{REAL} q = Queue()q.run") == REAL
    assert with_meta(page(), "Raw SQLQuery with Scan result := db.Raw(query).Scan(&result).") == ""


def test_a_sentence_that_opens_many_pages_is_a_banner_unless_they_are_one_page():
    banner = "Diese Seiten gelten nur noch für die alte Fassung."
    own = [f"Worker number {n} runs jobs of its own kind." for n in range(3)]
    pages = [page(banner, title=f"T{n}", body=f"{banner}\n\n{own[n]}") for n in range(3)]
    assert on_site(*pages) == own
    assert on_site(*[page(REAL)] * 3) == [REAL] * 3


def test_a_second_banner_goes_too():
    first, second = "These pages are for version one only.", "Please help us to write this page."
    pages = [page(first, title=f"T{n}", body=f"{first}\n\n{second}") for n in range(3)]
    assert on_site(*pages) == ["", "", ""]


def test_a_version_at_the_start_of_a_heading_is_no_numbering():
    line = describe(page(REAL, ["1.13.0 is out", "2.1 Retries", "2.0 Release notes"]))
    assert line == f"{REAL} Covers: 1.13.0 is out, Retries, 2.0 Release notes."


def test_covers_names_only_what_sets_a_page_apart_from_its_neighbours():
    def operation(name):
        return page(
            f"{name} a job in the queue.", ["Authentication", f"When to {name}"], title=name
        )

    lines = on_site(*map(operation, ["Create", "Cancel", "Restart"]))
    assert lines[0] == "Create a job in the queue. Covers: When to Create."
    assert "Authentication" in on_site(operation("Create"), page(REAL))[0]


def test_an_archives_counts_are_no_topics():
    assert describe(page(REAL, ["2026 2", "July 1", "May (3)"])) == REAL
