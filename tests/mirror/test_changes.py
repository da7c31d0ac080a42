import json
import random

import pytest

import sitefold
from sitefold._cli.app import run
from sitefold._mirror.catch_up import changes
from sitefold._model.errors import StateError
from tests.support.mirrors import SOURCE, make_page
from tests.support.searching import write_corpus
from tests.support.site import page


def pages_of(site):
    """`site` maps a page's name to its sections, and each section's heading to its text."""
    return [
        make_page(name, "\n\n".join(f"## {heading}\n\n{text}" for heading, text in parts.items()))
        for name, parts in site.items()
    ]


def published(mirror):
    pages, chunks = (
        map(json.loads, (mirror / name).read_bytes().splitlines())
        for name in ("corpus.jsonl", "chunks.jsonl")
    )
    return {page["url"]: page for page in pages} | {chunk["id"]: chunk for chunk in chunks}


class Consumer:
    def __init__(self):
        self.store = {}
        self.cursor = None

    def catch_up(self, mirror):
        applied = list(changes(mirror, self.cursor))
        for change in applied:
            if change.op == "reset":
                self.store.clear()
            elif change.op == "removed":
                self.store.pop(change.id, None)
            elif change.op == "cursor":
                self.cursor = change.id
            else:
                self.store[change.id] = change.record
        return [(change.op, change.type) for change in applied[:-1]]


@pytest.fixture
def mirror(tmp_path):
    return write_corpus(tmp_path / "dist", pages_of({"a": {"X": "1", "Y": "2"}, "b": {"X": "3"}}))


@pytest.fixture
def consumer(mirror):
    consumer = Consumer()
    assert [op for op, _ in consumer.catch_up(mirror)] == ["added"] * 5
    return consumer


def test_only_what_moved_is_reported(mirror, consumer):
    write_corpus(mirror, pages_of({"a": {"X": "1", "Y": "new"}, "c": {"X": "4"}}))
    assert consumer.catch_up(mirror) == [
        ("changed", "page"),
        ("changed", "chunk"),
        ("added", "page"),
        ("added", "chunk"),
        ("removed", "page"),
        ("removed", "chunk"),
    ]
    assert consumer.catch_up(mirror) == []


@pytest.mark.parametrize("seed", range(10))
def test_consumers_that_miss_builds_end_up_with_the_new_chunks(tmp_path, seed):
    chance = random.Random(seed)
    site, consumers = {}, [Consumer() for _ in range(4)]
    for _ in range(25):
        name, heading = chance.choice("abcd"), chance.choice("XYZ")
        site.setdefault(name, {})[heading] = "Some words. " * chance.choice([1, 2, 60])
        site[name].pop(chance.choice("XYZ"), None)
        site.pop(chance.choice("abcdefghijkl"), None)
        if chance.random() < 0.1:
            (tmp_path / "changes.jsonl").unlink(missing_ok=True)
        write_corpus(tmp_path, chance.sample(pages_of(site), len(site)))
        consumer = chance.choice(consumers)
        consumer.catch_up(tmp_path)
        assert consumer.store == published(tmp_path)


def test_the_feed_of_real_builds_takes_the_old_chunks_to_the_new(serve, tmp_path):
    site = serve({"/": page("Home", links=["/a", "/b"]), "/a": page("A"), "/b": page("B")})
    consumer = Consumer()
    sitefold.build(site.url(), output="dist", delay=0)
    consumer.catch_up("dist")
    site.routes["/a"] = page("A", "<p>This page now says something else, in other words.</p>")
    sitefold.build(site.url(), output="dist", delay=0)
    del site.routes["/b"]
    sitefold.build(site.url(), output="dist", delay=0)
    assert [op for op, _ in consumer.catch_up("dist")] == ["changed"] * 2 + ["removed"] * 2
    assert consumer.store == published(tmp_path / "dist")


def test_new_dates_alone_change_no_byte(tmp_path):
    write_corpus(tmp_path, [make_page("a"), make_page("gone")])
    before = (write_corpus(tmp_path, [make_page("a")]) / "changes.jsonl").read_bytes()
    write_corpus(tmp_path, [make_page("a", last_updated="2030-01-01T00:00:00Z")])
    assert (tmp_path / "changes.jsonl").read_bytes() == before


def test_a_cursor_outlasts_a_rebuild_from_nothing_of_the_same_content(mirror, consumer):
    site = pages_of({"a": {"X": "edited"}})
    consumer.catch_up(write_corpus(mirror, site))
    assert consumer.catch_up(write_corpus(mirror.with_name("fresh"), site)) == []


@pytest.mark.parametrize("damage", [b"", b"<<<<<<< HEAD\n", b'{"type":"page","id":'])
def test_a_lost_feed_resets_its_consumers(mirror, consumer, damage):
    (mirror / "changes.jsonl").write_bytes(damage)
    write_corpus(mirror, pages_of({"c": {"X": "4"}}))
    assert consumer.catch_up(mirror) == [("reset", "mirror"), ("added", "page"), ("added", "chunk")]


def test_since_previous_resets_when_the_history_is_gone(mirror):
    (mirror / "changes.jsonl").unlink()
    write_corpus(mirror, pages_of({"b": {"X": "3"}}))
    ops = [change.op for change in changes(mirror, "previous")]
    assert ops == ["reset", "added", "added", "cursor"]


def test_files_checked_out_with_crlf_give_the_same_changes(mirror, consumer):
    write_corpus(mirror, pages_of({"a": {"X": "1", "Y": "2"}}))
    for file in mirror.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert consumer.catch_up(mirror) == [("removed", "page"), ("removed", "chunk")]


@pytest.mark.parametrize("name", ["corpus.jsonl", "chunks.jsonl", "changes.jsonl"])
def test_a_half_published_build_gives_an_error_and_no_cursor(mirror, name):
    newer = write_corpus(mirror.with_name("newer"), pages_of({"a": {"X": "edited"}}))
    (newer / name).replace(mirror / name)
    with pytest.raises(StateError, match="build again"):
        list(changes(mirror))


def test_the_command_prints_the_latest_builds_changes_with_their_text(mirror, capsys):
    write_corpus(mirror, pages_of({"a": {"X": "1", "Y": "new"}, "b": {"X": "3"}}))
    assert run(["changes", "dist", "--since", "previous"]) == 0
    page, chunk, cursor = map(json.loads, capsys.readouterr().out.splitlines())
    assert (page["op"], page["id"]) == ("changed", f"{SOURCE}a.html")
    assert (chunk["op"], chunk["type"], chunk["text"]) == ("changed", "chunk", "a > Y\n\nnew")
    assert run(["changes", "dist", "--since", cursor["id"]]) == 0
    assert json.loads(capsys.readouterr().out) == cursor
