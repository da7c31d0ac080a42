"""How high the contents page's filter ranks the right page, in Chromium and from disk.

    python benchmarks/view_filter.py dist/contents.html questions.tsv

Each line of the second file is a question, a tab, and the paths of the views that answer it.
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

QUESTIONS = 200
ASK = """async (question) => {
    input.value = question;
    await show(10);
    return [...results.querySelectorAll("a")].map((link) => link.getAttribute("href"));
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contents", type=Path)
    parser.add_argument("questions", type=Path)
    arguments = parser.parse_args()
    lines = arguments.questions.read_text(encoding="utf-8").splitlines()[:QUESTIONS]
    total, empty = 0.0, 0
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(arguments.contents.resolve().as_uri())
        for question, answers in (line.split("\t") for line in lines):
            right = {answer.partition("#")[0] for answer in answers.split()}
            views = [href.partition("#")[0] for href in page.evaluate(ASK, question)]
            total += next((1 / rank for rank, view in enumerate(views, 1) if view in right), 0)
            empty += not views
    print(f"{len(lines)} questions: MRR {total / len(lines):.3f}, {empty} without a result")


if __name__ == "__main__":
    main()
