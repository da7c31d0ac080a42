import random
import re
import unicodedata
from pathlib import PurePosixPath

import pytest

from sitefold._model.urls import normalise_url
from sitefold._publish.paths import assign_paths
from sitefold._publish.root import is_reserved

HOME = "https://example.com/"


def paths_of(urls, index_twin="index.md"):
    return assign_paths(urls, home=HOME, index_twin=index_twin, is_reserved=is_reserved)


@pytest.mark.parametrize(
    ("target", "twin"),
    [
        ("", "index.md"),
        ("a/b.html", "a/b.md"),
        ("a/b", "a/b.md"),
        ("a/", "a/index.md"),
        ("library/os.path.html", "library/os.path.md"),
        ("view.php?id=7", "view-id-7.md"),
        ("caf%C3%A9/menu.pdf", "café/menu.pdf.md"),
        ("CON", "_CON.md"),
        ("llms.txt/", "llms.txt_/index.md"),
        (".git/config", "_.git/config.md"),
        ("shell.php.txt", "shell_php.txt.md"),
    ],
)
def test_a_page_keeps_the_path_of_its_source(target, twin):
    assert paths_of([HOME + target])[HOME + target] == (twin.replace(".md", ".html"), twin)


def test_another_site_gets_a_folder():
    assert paths_of(["http://other.example:81/a"])["http://other.example:81/a"].twin == (
        "other.example_81/a.md"
    )


def test_a_renamed_index_twin_does_not_collide_with_a_page_of_that_name():
    paths = paths_of([HOME, f"{HOME}content"], "content.md")
    assert paths[HOME].twin == "content.md"
    assert paths[f"{HOME}content"].twin != "content.md"


@pytest.mark.parametrize("seed", range(20))
def test_any_urls_get_safe_and_distinct_files_in_any_order(seed):
    rng = random.Random(seed)
    pieces = [
        *(
            "a",
            "A",
            "/",
            "/",
            "/",
            ".",
            "%2e%2e",
            "%2F",
            "%5C",
            "%00",
            "%FF",
            ":",
            "*",
            " ",
            "?x=1",
        ),
        *("index", ".html", ".md", "nul", "COM1", "sitemap", "llms.txt", "manifest.json"),
        *("é", "e\u0301", "É", "ß", "ss", "long" * 70, "語" * 60),
    ]
    urls = {
        normalise_url(HOME + "".join(rng.choices(pieces, k=rng.randint(1, 7)))) for _ in range(400)
    }
    paths = paths_of(sorted(urls))
    assert paths == paths_of(sorted(urls, reverse=True))
    files = [PurePosixPath(name) for pair in paths.values() for name in pair]
    folded = {unicodedata.normalize("NFD", str(path)).casefold() for path in files}
    assert len(folded) == 2 * len(urls)
    for path in files:
        assert not is_reserved(str(path).lower()) and len(str(path).encode()) < 300
        for folder in path.parents:
            assert str(folder).casefold() not in folded and not is_reserved(str(folder).lower())
        for part in path.parts:
            assert not re.search(r'^[./]|[. ]$|[\x00-\x1f<>:"\\|?*]|^(nul|com1)(\.|$)', part, re.I)
            assert len(part.encode()) < 140
