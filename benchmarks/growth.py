"""How the CPU time of extraction grows with a page's size, for pages of one construct.

    python benchmarks/growth.py --kilobytes 100

Each page is timed at that size and at ten times it, as the least of several runs. Linear growth
is a ratio near 10. A "marked" page names its content as Sphinx does; on a "plain" page the
content has to be selected.
"""

import argparse
import itertools
import time

import sitefold

SENTENCE = "The <em>engine</em> carries letter {n} to the <a href='/m/{n}'>market</a>, and waits."
CONSTRUCTS = {
    "prose": ("", f"<p>{SENTENCE} It then follows the river to the old green garden.</p>", ""),
    "headings": ("", f"<h2 id='s{{n}}'>Step {{n}}</h2><p>{SENTENCE}</p>", ""),
    "table": (
        "<table><tr><th>Name<th>Value<th>Meaning",
        f"<tr><td><code>key_{{n}}</code><td>{{n}}<td>{SENTENCE}",
        "</table>",
    ),
    "list": ("<ul>", f"<li>{SENTENCE}<ul><li>Detail {{n}}</ul>", "</ul>"),
    "code": (
        "<pre><code class='language-python'>",
        "<span class='n'>value_{n}</span> = <span class='nb'>len</span>(items) &lt; {n}\n",
        "</code></pre>",
    ),
}
FRAMES = {"marked": "<div class='document'><div class='body' role='main'>", "plain": "<div><div>"}


def page(construct: str, frame: str, parts: int) -> str:
    opening, part, closing = CONSTRUCTS[construct]
    content = "".join(part.format(n=f"{n:07}") for n in range(parts))
    return (
        f"<!doctype html><title>Growth</title><nav><a href='/'>Home</a></nav>{FRAMES[frame]}"
        f"<h1>Growth</h1>{opening}{content}{closing}</div></div>"
    )


def cpu_seconds(construct: str, frame: str, parts: int, runs: int) -> float:
    html, times = page(construct, frame, parts), []
    for _ in range(runs):
        start = time.process_time()
        markdown = sitefold.extract(html, url="https://docs.example.com/").markdown
        times.append(time.process_time() - start)
    if f"{parts - 1:07}" not in markdown:
        raise SystemExit(f"the end of the {frame} {construct} page was lost")
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time extraction at a size and at ten times it.")
    parser.add_argument("--kilobytes", type=int, default=100)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    for construct, frame in itertools.product(CONSTRUCTS, FRAMES):
        parts = args.kilobytes * 1000 // len(CONSTRUCTS[construct][1].format(n="0" * 7))
        small, large = (cpu_seconds(construct, frame, n, args.runs) for n in (parts, 10 * parts))
        print(
            f"{construct:9}{frame:7}{1000 * small:8.1f} ms {1000 * large:8.1f} ms "
            f"{large / small:5.1f}x"
        )


if __name__ == "__main__":
    main()
