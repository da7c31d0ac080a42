"""Turn a page that extracts badly into a regression test.

    python tools/add_case.py page.html table-merged-cells "Merged cells slide left" \\
        --text "words that must be kept" --absent "words that must not appear"

It copies the page to tests/extract/cases/NAME.html and writes NAME.json beside it. The test fails
until the extractor is right. tests/support/expectations.py lists all that NAME.json can ask for.
"""

import argparse
import json
import re
import shutil
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "tests" / "extract" / "cases"
EXPECTATIONS = {
    "text": "must be in the rendered text",
    "once": "must be in the rendered text exactly once",
    "absent": "must not be in the Markdown",
    "raw": "must be in the Markdown as typed",
    "headings": "must be a heading",
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn a saved page into a regression test.")
    parser.add_argument("page", type=Path, help="a saved page, cut down to what shows the fault")
    parser.add_argument("name", help="the case's name, such as table-merged-cells")
    parser.add_argument("about", help="what goes wrong, in a sentence")
    for key, meaning in EXPECTATIONS.items():
        parser.add_argument(f"--{key}", action="append", metavar="TEXT", help=meaning)
    parser.add_argument("--cases", type=Path, default=CASES, help="the folder of cases")
    args = parser.parse_args()

    expected = {key: getattr(args, key) for key in EXPECTATIONS if getattr(args, key)}
    target = args.cases / f"{args.name}.html"
    if not expected:
        parser.error("say what a right result holds, with --text, --absent or another expectation")
    if not re.fullmatch(r"[a-z0-9-]+", args.name) or target.exists():
        parser.error(f"{args.name!r} is taken, or is not lower-case words joined by hyphens")
    if not args.page.is_file():
        parser.error(f"{args.page} is not a file: save the page first")

    shutil.copyfile(args.page, target)
    record = json.dumps({"about": args.about, **expected}, ensure_ascii=False, indent=2)
    target.with_suffix(".json").write_text(f"{record}\n", encoding="utf-8")
    print(f"Added {target}. Run it with: pytest tests/extract/test_cases.py -k {args.name}")


if __name__ == "__main__":
    main()
