"""Labelled pages, and the measures by which an extraction of them is scored."""

import gzip
import json
import re
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import cmarkgfm
from cmarkgfm.cmark import Options
from selectolax.lexbor import LexborHTMLParser

_BLOCKS = "h1,h2,h3,h4,h5,h6,p,div,br,li,dt,dd,td,th,pre,blockquote,section,summary,caption"


@dataclass(frozen=True)
class LabelledPage:
    source: Path
    """The labelled folder."""
    file: Path
    url: str
    kind: str
    text: str | None
    """The whole content, or None where only snippets are labelled."""
    wanted: list[str]
    unwanted: list[str]

    def html(self) -> bytes:
        return gzip.decompress(self.file.read_bytes())

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    def fold(self, folds: int, salt: str = "") -> int:
        """Pages of one host share a template, so they always fall on the same side of a split."""
        return int.from_bytes(sha256(f"{salt}{self.host}".encode()).digest()) % folds


def load(folder: Path) -> list[LabelledPage]:
    """The pages of a folder that holds html/ID.html.gz and ground-truth/ID.json."""
    pages = []
    for path in sorted((folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        truth = record["ground_truth"]
        kind = (record.get("_internal") or {}).get("page_type", "article")
        kind = kind.get("primary", "article") if isinstance(kind, dict) else kind
        pages.append(
            LabelledPage(
                source=folder,
                file=folder / "html" / f"{path.stem}.html.gz",
                url=record.get("url") or "https://example.com/",
                kind="collection" if kind == "category" else kind,
                text=(truth["main_content"] or "") if "main_content" in truth else None,
                wanted=truth.get("with") or [],
                unwanted=truth.get("without") or [],
            )
        )
    if not pages:
        raise SystemExit(f"{folder} has no labelled pages: expected ground-truth/*.json in it")
    return pages


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def html_text(html: str) -> str:
    """The visible text, with a line for each block."""
    tree = LexborHTMLParser(f"<!doctype html><body>{html}")
    tree.strip_tags(["script", "style"])
    for block in tree.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    return tree.text()


def markdown_text(markdown: str) -> str:
    """The text that a reader sees once GitHub's parser has rendered the Markdown."""
    html = cmarkgfm.markdown_to_html_with_extensions(
        markdown,
        options=Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES,
        extensions=["table", "strikethrough"],
    )
    return " ".join(html_text(html).split())


def word_recall(found: str, wanted: str) -> float:
    truth = Counter(words(wanted))
    return (Counter(words(found)) & truth).total() / truth.total() if truth else 1.0


def word_f1(found: str, wanted: str) -> float:
    got, truth = Counter(words(found)), Counter(words(wanted))
    return 2 * (got & truth).total() / (got.total() + truth.total()) if truth else float(not got)


def snippet_f1(results: list[tuple[LabelledPage, str]]) -> float:
    def present(snippets: list[str], text: str) -> int:
        return sum(" ".join(snippet.split()) in text for snippet in snippets)

    hits = sum(present(page.wanted, text) for page, text in results)
    leaks = sum(present(page.unwanted, text) for page, text in results)
    return 2 * hits / (hits + leaks + sum(len(page.wanted) for page, _ in results))
