"""Make a labelled folder from the HTML manuals in Debian's packages.

A generator's own template says where each page's content is. The pages are then disguised, so that
they reach the classifier as pages from an unknown generator would.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from training.labelled import html_text

_PAGES_A_MANUAL = 25
_LARGEST_PAGE_BYTES = 300_000


class Manual(NamedTuple):
    package: str
    pages: str
    """A glob below usr/share."""
    content: str
    clutter: str = "script"


_DOCBOOK = ".navheader, .navfooter"
_DOXYGEN = ".headertitle, div.contents"
# Manuals from one generator are listed together: they share a host, and so a fold.
_MANUALS = {
    "apache": [Manual("apache2-doc", "doc/*/manual/*/**/*", "#page-content", ".toplang")],
    "asciidoc": [Manual("git-doc", "doc/git-doc/**/*", "#header, #content")],
    "docbook": [
        Manual("postgresql-doc-15", "doc/*/html/*", "body", _DOCBOOK),
        Manual("debian-reference-ja", "debian-reference/*", "body", _DOCBOOK),
    ],
    "doxygen": [
        Manual("libeigen3-doc", "doc/*/html/*", _DOXYGEN),
        Manual("libjsoncpp-doc", "doc/*/*", _DOXYGEN),
    ],
    "erldoc": [Manual("erlang-doc", "doc/erlang-doc/**/*", "#content", ".footer")],
    "gtk-doc": [Manual("libglib2.0-doc", "gtk-doc/html/*/*", "body", ".navigation, .footer")],
    "haddock": [Manual("libghc-aeson-doc", "doc/*/html/*", "#content", "#synopsis, a.link")],
    "javadoc": [Manual("libcommons-io-java-doc", "doc/*/api/**/*", "main")],
    "mkdocs": [Manual("mkdocs-doc", "doc/mkdocs/html/**/*", "div[role=main]")],
    "node": [Manual("nodejs-doc", "doc/nodejs/api/*", "#apicontent")],
    "postfix": [Manual("postfix-doc", "doc/postfix/html/*", "body")],
    "publican": [Manual("debian-handbook", "doc/*/html/*/*", "body", "#banner, #title, .docnav")],
    "sphinx": [Manual("python3.11-doc", "doc/python3.11/html/**/*", "div.body")],
    "sqlite": [Manual("sqlite3-doc", "doc/sqlite3/**/*", "body", "body > .nosearch:first-child")],
    "texinfo": [Manual("zsh-doc", "doc/*/html/*", "body", "table.header, font[size='-1']")],
}


def labelled_pages(manual: Manual, share: Path) -> Iterator[tuple[str, str]]:
    """The disguised HTML and the content's text, for pages spread evenly over the manual."""
    files = [file for file in sorted(share.glob(f"{manual.pages}.html")) if file.is_file()]
    files = [file for file in files if file.stat().st_size < _LARGEST_PAGE_BYTES]
    for file in files[:: max(1, len(files) // _PAGES_A_MANUAL)][:_PAGES_A_MANUAL]:
        tree = LexborHTMLParser(file.read_bytes(), encoding=True)
        for part in reversed(tree.css(manual.clutter)):
            part.decompose()
        text = html_text("".join(part.html or "" for part in tree.css(manual.content)))
        if text.strip():
            yield _disguised(file.read_bytes()), text


def _disguised(html: bytes) -> str:
    """No selector knows `_navheader`, but the words in a name stay as they were."""
    tree = LexborHTMLParser(html, encoding=True)
    tree.strip_tags(["meta", "script"])
    for name in ("class", "id"):
        for node in tree.css(f"[{name}]"):
            node.attrs[name] = " ".join(f"_{word}" for word in (node.attrs[name] or "").split())
    return tree.html or ""


def _unpack(package: str, folder: Path) -> Path:
    subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
    subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)
    return folder / "usr/share"


def _write(folder: Path, name: str, generator: str, html: str, text: str) -> None:
    record = {
        "url": f"https://{generator}.example/{name}",
        "_internal": {"page_type": "documentation"},
        "ground_truth": {"main_content": text},
    }
    (folder / "html" / f"{name}.html.gz").write_bytes(gzip.compress(html.encode(), mtime=0))
    (folder / "ground-truth" / f"{name}.json").write_text(json.dumps(record), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.manuals", description=__doc__)
    parser.add_argument("folder", type=Path, help="the labelled folder to make")
    folder = parser.parse_args().folder
    for part in ("html", "ground-truth"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for generator, manuals in _MANUALS.items():
        for manual in manuals:
            with tempfile.TemporaryDirectory() as scratch:
                pages = list(labelled_pages(manual, _unpack(manual.package, Path(scratch))))
            for number, (html, text) in enumerate(pages):
                _write(folder, f"{manual.package}-{number:02}", generator, html, text)
            print(f"{manual.package}: {len(pages)} pages")


if __name__ == "__main__":
    main()
