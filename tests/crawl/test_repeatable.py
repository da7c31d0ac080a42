"""What a crawl decides depends on the site alone: not on the last build, nor on reply order."""

import random
import time

import pytest

from tests.support.builds import build, fates, stamps, undated
from tests.support.prose import paragraph
from tests.support.site import page, redirect, text

FORMS = (
    *("/p{}.html", "/p.html", "/p.html?v={}", "/d/{}/", "/d/", "/v?id={}", "/w{}/notes"),
    *("/tag/t{}/", "/page/{}/", "/x/{}?sort=a"),
)


def tangled_site(rng, origin):
    """Copies, dead links, nofollow, redirects, canonical URLs and listings, mixed at random."""
    forms = rng.sample(FORMS, 5)
    targets = list(dict.fromkeys(rng.choice(forms).format(number) for number in range(60)))

    def links(count):
        return " ".join(
            f'<a href="{target}" rel="{"nofollow" * (rng.random() < 0.15)}">{target}</a>'
            for target in rng.sample(targets, min(count, len(targets)))
        )

    def reply(number):
        if rng.random() < 0.08:
            return redirect(rng.choice(targets))
        number = rng.randrange(3) if rng.random() < 0.25 else number
        head = f'<link rel="canonical" href="{rng.choice(targets)}">' * (rng.random() < 0.08)
        return page(
            f"Topic {number}", f"{paragraph(number)}<p>{links(rng.randrange(6))}", head=head
        )

    live = rng.sample(targets, len(targets) * rng.choice((2, 3, 4)) // 4)
    rows = "".join(f"<url><loc>{origin}{target}</loc></url>" for target in live[:3])
    return {target: reply(number) for number, target in enumerate(live)} | {
        "/": page("Home", paragraph(99) + links(16)),
        "/sitemap.xml": text(f"<urlset>{rows}</urlset>", content_type="application/xml"),
    }


def late(reply):
    return lambda request: time.sleep(random.random() / 100) or reply


@pytest.mark.parametrize("seed", range(16))
def test_a_tangled_site_gives_the_same_mirror_each_time(serve, seed):
    rng, site = random.Random(seed), serve({})
    site.routes = tangled_site(rng, site.origin)
    limits = rng.choice([{}, {}, {"max_pages": 12}, {"max_depth": 2}])
    first, before = fates(build(site.url(), **limits), site), stamps()

    site.routes = {target: late(reply) for target, reply in site.routes.items()}
    again = fates(build(site.url(), **limits), site)
    assert {target: fate.replace("unchanged", "new") for target, fate in again.items()} == first
    assert stamps() == before
    assert fates(build(site.url(), "other", **limits), site) == first
    assert undated("other") == undated()
