"""The example site, served on loopback in place of docs.example.com."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "site"


def example_routes():
    routes = {
        f"/{path.relative_to(EXAMPLE).as_posix()}": path.read_text(encoding="utf-8")
        for path in EXAMPLE.rglob("*.html")
    }
    return routes | {"/": routes["/index.html"], "/guide": routes["/guide/install.html"]}
