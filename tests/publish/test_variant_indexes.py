"""With --all-variants, each language and version has an llms.txt of its own."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest

from sitefold._publish.variants import VariantPage, variant_folders
from tests.support.builds import build
from tests.support.site import page


def site_in(languages):
    for folder, language in languages.items():
        for name in ("index", "install", "usage"):
            html = page(f"{name} in {language}", links=["install.html", "usage.html"])
            Path("public", folder).mkdir(parents=True, exist_ok=True)
            Path("public", folder, f"{name}.html").write_text(html.replace('"en"', f'"{language}"'))


def listed(root, index):
    links = re.findall(r"^- \[.*?\]\((.*?)\)", Path(root, index).read_text("utf-8"), re.MULTILINE)
    return [urljoin(index, link) for link in links]


@pytest.mark.parametrize("root", ["dist", "public"])
def test_the_root_has_the_main_language_and_links_to_the_others(root):
    site_in({"": "en", "fr": "fr", "de": "de"})
    build("public", root, all_variants=True, in_place=root == "public")
    twins = ["index.md", "install.md", "usage.md"]
    assert listed(root, "llms.txt") == [*twins, "de/llms.txt", "fr/llms.txt"]
    assert listed(root, "fr/llms.txt") == [f"fr/{twin}" for twin in twins]
    assert listed(root, "llms-full.txt") == ["de/llms-full.txt", "fr/llms-full.txt"]
    for folder, language in (("", "en"), ("fr", "fr")):
        text = Path(root, folder, "llms-full.txt").read_text("utf-8")
        assert set(re.findall(r"^# \w+ in (\w+)$", text, re.MULTILINE)) == {language}
    assert 'llms_txt: "./llms.txt"' in Path(root, "fr/usage.md").read_text()


def test_a_root_without_pages_lists_the_start_pages_language_first(serve):
    routes = {
        f"/{code}/{name}": page(f"{name} {code}", links=["a", "/de/"]).replace('"en"', f'"{code}"')
        for code in ("en", "de")
        for name in ("", "a")
    }
    build(serve(routes).url("/en/"), all_variants=True, include=["^/"])
    assert listed("dist", "llms.txt") == ["en/llms.txt", "de/llms.txt"]


@pytest.mark.parametrize(
    ("paths", "folders"),
    [
        ("a b v1/a v1/b v1/c", ["", "", "v1/", "v1/", "v1/"]),
        ("docs/1.0/a docs/1.0/b docs/next/a docs/next/b", ["docs/1.0/"] * 2 + ["docs/next/"] * 2),
        ("a fr/b:fr fr/2.0/a:fr fr/2.0/b:fr", ["", "fr/", "fr/", "fr/"]),
        ("a.en a.fr:fr b:fr", ["", "fr/", ""]),
        # An IT department, release notes, a course's lessons and a blog's years.
        ("index it/index it/printers it/vpn", [""] * 4),
        ("1.0/index 1.1/index", [""] * 2),
        ("01-a/index 01-a/quiz 02-b/index 02-b/quiz", [""] * 4),
        ("2023/index 2023/review 2024/index 2024/review", [""] * 4),
    ],
)
def test_a_folder_is_a_variant_only_on_evidence(paths, folders):
    named = (path.partition(":") for path in paths.split())
    pages = {path: VariantPage(f"{path}.html", language or "en") for path, _, language in named}
    assert list(variant_folders(pages, "en").values()) == folders
