"""The site's name and tagline, as a page gives them."""

from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.page import ParsedPage
from sitefold._extract.read.structured import line
from sitefold._extract.read.title import name_key, title_parts
from sitefold._extract.tree import attribute
from sitefold._model.urls import target_of
from sitefold._software.known import KNOWN

_KNOWN_NAMES = ",".join(software.site_name for software in KNOWN if software.site_name)
_SITE_TITLES = ".site-title, .wp-block-site-title, .site-name, #site-name, #site-title"
_BRANDS = (
    f"{_SITE_TITLES}, .navbar-brand, .brand, .logo, #logo, #header h1, header h1, header .h1,"
    "header a[rel~=home]"
)
_TAGLINES = (
    ".site-description, #site-description, .site-tagline, .wp-block-site-tagline, .site-slogan,"
    "#site-slogan, .site-subtitle, .project-tagline, header .claim, :is(header, .hero) .tagline,"
    ".hero__subtitle, .hero-subtitle, .hero .subtitle, .VPHero .tagline, .jumbotron .lead"
)
INDEX_FILES = ("", "index.html", "index.php")
_MAX_BRANDS = 6
_LONGEST_NAME = 60
_LONGEST_TAGLINE = 200


class Masthead(NamedTuple):
    site_name: str
    tagline: str
    is_home: bool


def read_masthead(page: ParsedPage) -> Masthead:
    known = page.body.first(_KNOWN_NAMES)
    brand, beside = _brand(page)
    name = (
        page.head.meta("og:site_name", "application-name")
        or line(page.data.first("WebSite").get("name"))
        or (clean_line(known.text) if known else brand)
    )
    url = page.head.addresses.page
    is_home = url is not None and target_of(url)[1:] in INDEX_FILES
    marked = page.body.first(_TAGLINES)
    parts = title_parts(page.title)
    # A home page's <title> is "Name - tagline".
    in_title = parts[1] if is_home and len(parts) == 2 and parts[0] == name else ""
    taglines = (clean_line(marked.text) if marked else "", beside, in_title)
    tagline = next((text for text in taglines if " " in text), "")
    return Masthead(name, tagline if len(tagline) < _LONGEST_TAGLINE else "", is_home)


def _brand(page: ParsedPage) -> tuple[str, str]:
    """The logo's text and the text after it, if the <title> agrees or names no site."""
    parts = list(map(name_key, title_parts(page.title)))
    for brand in page.body.select(_BRANDS)[:_MAX_BRANDS]:
        image = brand.select_one("img[alt]")
        texts = [*islice(brand.stripped_strings, 2)] or [attribute(image, "alt") if image else ""]
        name, beside, *_ = *map(clean_line, texts), ""
        if not 0 < len(name_key(name)) < _LONGEST_NAME or brand.closest("main, article"):
            continue
        is_sure = brand.matches(_SITE_TITLES)
        place = _place_of(brand, page)
        if name_key(name) in parts and (is_sure or place or brand.tag != "h1"):
            return name, beside
        if len(parts) < 2 and (is_sure or (place == "above" and brand.tag == "h1")):
            return name, beside
    return "", ""


def _place_of(brand: Element, page: ParsedPage) -> str:
    """Whether it links to a folder "above" the page, or "elsewhere". A headline links to itself."""
    link = brand.select_one("a[href]") or brand.closest("a[href]")
    here = page.head.addresses.page or ""
    url = page.head.addresses.resolve(attribute(link, "href")) if link else None
    if url is None or (url == here and target_of(url)[1:] not in INDEX_FILES):
        return ""
    folder, _, name = url.rpartition("/")
    return "above" if name in INDEX_FILES and here.startswith(folder) else "elsewhere"
