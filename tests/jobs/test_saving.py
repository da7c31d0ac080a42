import random

import pytest

from sitefold._jobs.saving import file_name, save_page
from sitefold._model.document import Document


def document(title, url="https://docs.example.com/a", words="Words."):
    return Document(markdown=f"# {title}\n\n{words}\n", title=title, url=url)


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Getting started: the API", "Getting-started-the-API.md"),
        ("../../up", "up.md"),
        (".hidden", "hidden.md"),
        ("CON", "CON-page.md"),
        ("हिन्दी 日本語", "हिन्दी-日本語.md"),
        ("???", "docs.example.com-a.md"),
    ],
)
def test_names(title, name):
    assert file_name(document(title)) == name


def test_a_page_replaces_its_own_file_and_no_other(tmp_path):
    (tmp_path / "Notes.md").write_text("Mine", encoding="utf-8")
    first = save_page(document("Notes"), tmp_path)
    other = save_page(document("Notes", "https://docs.example.com/b"), tmp_path)
    again = save_page(document("Notes", words="Newer."), tmp_path, html=b"<p>Newer.")
    assert [path.name for path in (first, other, again)] == [
        "Notes-2.md",
        "Notes-3.md",
        "Notes-2.md",
    ]
    assert (tmp_path / "Notes.md").read_text(encoding="utf-8") == "Mine"
    assert "Newer." in again.read_text(encoding="utf-8")
    assert (tmp_path / "Notes-2.html").read_bytes() == b"<p>Newer."


def test_the_html_does_not_replace_another_file_either(tmp_path):
    (tmp_path / "Notes.html").write_bytes(b"Mine")
    assert save_page(document("Notes"), tmp_path, html=b"Theirs").name == "Notes-2.md"
    assert (tmp_path / "Notes.html").read_bytes() == b"Mine"


def test_any_name_stays_in_the_folder(tmp_path):
    generator = random.Random(1)
    for _ in range(200):
        name = "".join(generator.choices("a./\\:\0 -~語\ud800", k=generator.choice([1, 4, 9, 400])))
        path = save_page(document("Title"), tmp_path / "in", name=name)
        assert path.parent == tmp_path / "in"
        assert path.name[0] not in ".-"
