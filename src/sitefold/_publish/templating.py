"""The files under templates/."""

import hashlib
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sitefold._publish.site import SiteInfo, url_path

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, /, **values: object) -> str:
    """Fill in a template. HTML templates escape their values; for others the caller does."""
    return _environment().get_template(template).render(values)


def render_frame(template: str, script: str, /, *, site: SiteInfo, **values: object) -> str:
    """A page in layout.html, with the one script that it may run."""
    text, digest = _script(script)
    contents = url_path(site.contents_path)
    return render(template, site=site, contents=contents, script=text, script_hash=digest, **values)


@cache
def _script(name: str) -> tuple[str, str]:
    text = static_file(name)
    return text, b64encode(hashlib.sha256(text.encode()).digest()).decode()


def static_file(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(static_file),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    # No template uses them, and each page would get a copy.
    environment.globals.clear()
    return environment
