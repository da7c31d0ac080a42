"""Images by their real address, and other media as links."""

import re

from turbohtml import Element, Text

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import Region, attribute, make, parent_of

_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc"),
    *("data-orig-src", "data-original-src", "data-lazyload", "data-echo", "data-cfsrc"),
)
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_SOURCES = (*_LAZY_SOURCES, *_LAZY_SETS, "src", "data-url")
# A URL may hold commas, so only white space ends it.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,|\s++(?:([\d.]+)[wx])?[^,]*+|$)")
_PLACEHOLDER = re.compile(
    r"(?:placeholder|blank|spacer|transparent|pixel|1x1|/lazy)\.(?:gif|png|svg)"
)
_PICTURE = re.compile(r"[^\s{]+\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?\S*)?", re.IGNORECASE)
_EMOJI = ".emoji, .wp-smiley, .twemoji, .emojione, .smilie"
_LONGEST_PLACEHOLDER = 1500
_PIXEL_SIZES = ("0", "1", "1px")


def replace_image_objects(region: Region) -> None:
    """Sphinx and DocBook embed a drawing as an <object>."""
    for drawing in region.select("object[type^=image][data]"):
        fallback = drawing.select_one("img") or drawing
        drawing.replace_with(
            make("img", src=attribute(drawing, "data"), alt=attribute(fallback, "alt"))
        )


def normalise_media(region: Region, addresses: Addresses) -> None:
    for image in region.select("img, amp-img"):
        _normalise_image(image, addresses)
    for player in region.select("video, audio, iframe"):
        source = player if player.attr("src") else player.select_one("source[src]")
        href = attribute(source, "src") if source else attribute(player, "data-src")
        if player.tag == "iframe":
            is_video = player.attr("allowfullscreen") is not None
            name = clean_line(attribute(player, "title")) or ("Video" if is_video else "")
        else:
            # A player without controls is a background video.
            name = "" if player.attr("controls") is None else player.tag.capitalize()
        if name and href and attribute(player, "width") not in _PIXEL_SIZES:
            player.replace_with(make("p", make("a", name, href=href)))
        else:
            player.extract()


def _normalise_image(image: Element, addresses: Addresses) -> None:
    alt = clean_line(attribute(image, "alt"))
    source = _source(image)
    url = addresses.destination(source) if source else None
    is_pixel = (
        attribute(image, "width") in _PIXEL_SIZES or attribute(image, "height") in _PIXEL_SIZES
    )
    # Gravatar's host is picked at random, which would change the page at every fetch.
    if is_pixel or "gravatar.com/avatar/" in source:
        image.extract()
    elif image.matches(_EMOJI):
        image.replace_with(Text(alt))
    elif url is None:
        is_embedded = len(attribute(image, "src")) > _LONGEST_PLACEHOLDER
        image.replace_with(Text(f" {alt} " if is_embedded or image.closest("td") else ""))
    else:
        image.replace_with(make("img", src=url, alt=alt))


def _source(image: Element) -> str:
    for name in filter(set(image.attrs).__contains__, _SOURCES):
        source = attribute(image, name).strip()
        source = _largest(source) if source and name in _LAZY_SETS else source
        if source and not source.startswith("data:") and not _PLACEHOLDER.search(source):
            return source
    return _fallback_source(image)


def _fallback_source(image: Element) -> str:
    """The largest of a srcset, or else any data attribute that names a picture."""
    picture = parent_of(image)
    alternatives = picture.select("source") if picture and picture.tag == "picture" else []
    for holder in (image, *alternatives):
        for name in (*_LAZY_SETS, "srcset"):
            if source := _largest(attribute(holder, name)):
                return source
    others = (attribute(image, name).strip() for name in image.attrs if name.startswith("data-"))
    return next(
        (one for one in others if _PICTURE.fullmatch(one) and not _PLACEHOLDER.search(one)), ""
    )


def _largest(source_set: str) -> str:
    candidates = [
        (float(size) if size.replace(".", "", 1).isdecimal() else 1, url)
        for url, size in _CANDIDATE.findall(source_set)
        if not url.startswith("data:")
    ]
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else ""
