import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import yaml

from sitefold._cli.console import notice
from sitefold._config.keys import NAMES, Given, flag_of
from sitefold._config.loading import CONFIG_FILE
from sitefold._config.values import checked
from sitefold._model.errors import UsageError
from sitefold._model.urls import normalise_url
from sitefold._publish.logo import load_logo
from sitefold._sources.arguments import is_on_disk
from sitefold._sources.git import GIT_PREFIX

_TEMPLATE = """\
# Build the mirror with: {command}
# Flags and SITEFOLD_* variables outrank this file. An empty value means the default.

# The site to mirror. Pages outside this folder of it are left out.
source_url: {source_url}
# A sitemap to read, beside any that robots.txt names.
sitemap_path: {sitemap_path}
# Regular expressions, searched in a URL's path and query: ['^/blog/', '\\?']
exclude: []

# The mirror's folder. Default: dist.
output:
# Where the mirror will be served. Links in its indexes are absolute once this is set.
base_url: {base_url}
# The name at the top of each view, and an SVG file to show in its place.
brand: {brand}
logo: {logo}
# The title of llms.txt. Default: the name that the site gives itself.
site_name: {site_name}

# true has a model write a TL;DR and an FAQ for each page, which its provider bills.
enrich: false
"""


def _public_url(url: str) -> str:
    if "@" in url.split("/")[2]:
        notice("The user name and password are left out: give them with sitefold build --header.")
    return str(normalise_url(url))


def _usable_logo(file: str) -> str:
    problems: list[str] = []
    if not load_logo(file, problems.append):
        raise UsageError(f"{problems[0].rpartition(';')[0]}. Name an SVG file, or none.")
    return file


class _Question(NamedTuple):
    name: str
    words: str
    default: str | None = ""
    """None if it must be answered."""
    finish: Callable[[str], str] = str

    def check(self, answer: str, label: str) -> str:
        if answer.strip():
            return self.finish(str(checked(Given(NAMES[self.name], answer, label))))
        if self.default is None:
            raise UsageError(f"{label} must name the site, like https://docs.example.com/")
        return self.default


_QUESTIONS = (
    _Question("source_url", "Site to mirror", None, _public_url),
    _Question("sitemap_path", "Sitemap path", "/sitemap.xml"),
    _Question("base_url", "Where the mirror will be served"),
    _Question("brand", "Brand name"),
    _Question("logo", "Logo, as an SVG file", finish=_usable_logo),
    _Question("site_name", "Name of the site in llms.txt"),
)


def init(
    source_url: str | None = None,
    *,
    sitemap_path: str | None = None,
    base_url: str | None = None,
    brand: str | None = None,
    logo: str | None = None,
    site_name: str | None = None,
    config: Path = CONFIG_FILE,
    force: bool = False,
) -> None:
    """Ask a few questions and write the config. Given the site, it asks none.

    Args:
        source_url: The site to mirror.
        sitemap_path: A sitemap to read beside those that robots.txt names.
        base_url: Where the mirror will be served.
        brand: The name at the top of each view.
        logo: An SVG file to show instead of that name.
        site_name: The title of llms.txt.
        config: The file to write.
        force: Replace the file if it exists.
    """
    if config.exists() and not force:
        raise UsageError(f"{config} exists. Edit it, or pass --force to replace it.")
    if source_url and (source_url.startswith(GIT_PREFIX) or is_on_disk(source_url)):
        raise UsageError("A config names a website. Give a folder or repository to sitefold build.")
    answers = _answers(source_url, sitemap_path, base_url, brand, logo, site_name)
    command = "sitefold build" + ("" if config == CONFIG_FILE else f" --config {config}")
    values = {name: _yaml_text(answer) for name, answer in answers.items()}
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(_TEMPLATE.format(command=command, **values), encoding="utf-8")
    notice(f"Wrote {config}. Next: {command}")


def _answers(*flags: str | None) -> dict[str, str]:
    """`flags` are in the order of the questions. If the first names the site, none is asked."""
    answers = {
        question.name: question.check(flag or "", flag_of(question.name))
        for question, flag in zip(_QUESTIONS, flags, strict=True)
        if flag is not None or flags[0] is not None
    }
    return answers | _interview(one for one in _QUESTIONS if one.name not in answers)


def _interview(questions: Iterable[_Question]) -> dict[str, str]:
    answers: dict[str, str] = {}
    any_refused = False
    for question in questions:
        while question.name not in answers:
            hint = "" if question.default is None else f" [{question.default or 'optional'}]"
            print(f"{question.words}{hint}: ", end="", file=sys.stderr, flush=True)
            line = sys.stdin.readline().removeprefix("\ufeff")
            # In a script's input, a refused answer puts all that follow under the wrong question.
            if not line and (any_refused or question.default is None):
                raise UsageError("The answers ran out. To be asked nothing: sitefold init URL")
            try:
                answers[question.name] = question.check(line, "The answer")
            except UsageError as error:
                notice(str(error))
                any_refused = True
    return answers


def _yaml_text(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()
