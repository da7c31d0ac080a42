"""Score `sitefold.parse_robots` on Google's robots.txt specification tests.

    python benchmarks/robots.py cases.json

The file holds the cases of github.com/google/robotstxt-spec-test (Apache 2.0) as JSON: under
"cases", each has robots_b64, agent, url, expected and type. Cases of Google's own behaviour, and
those marked conflicts_with_rfc9309, are left out.
"""

import argparse
import base64
import json
from pathlib import Path

import sitefold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = [
        case
        for case in json.loads(parser.parse_args().cases.read_bytes())["cases"]
        if case["type"] == "STANDARD" and not case.get("conflicts_with_rfc9309")
    ]
    right = 0
    for case in cases:
        file = sitefold.parse_robots(base64.b64decode(case["robots_b64"]))
        if file.allows(case["url"], case["agent"]) == (case["expected"] == "ALLOWED"):
            right += 1
        else:
            print(f"{case['id']}: {case['url']} should be {case['expected']} for {case['agent']}")
    print(f"{right} of {len(cases)} verdicts match")


if __name__ == "__main__":
    main()
