"""Which of a site's URLs a request covers, by Firecrawl's rules."""

from collections.abc import Sequence
from urllib.parse import unquote

from pydantic_core import SchemaError, SchemaValidator, core_schema

from sitefold._model.errors import UsageError
from sitefold._model.routes import route_as_path
from sitefold._model.urls import target_of
from sitefold._server.firecrawl.requests import CrawlRequest


class Coverage:
    def __init__(self, request: CrawlRequest) -> None:
        self._request = request
        self._include = _compiled("includePaths", request.include_paths)
        self._exclude = _compiled("excludePaths", request.exclude_paths)
        self._first_of_path: dict[str, str] = {}

    def __call__(self, url: str, start: str) -> bool:
        request, path, root = self._request, _path(url), _root(start)
        if not (request.crawl_entire_domain or f"{path}/".startswith(root)):
            return False
        depth = len(path.rstrip("/").split("/")) - root.count("/")
        if (request.max_depth is not None and depth > request.max_depth) or not self.matches(url):
            return False
        if request.ignore_query_parameters:
            self._first_of_path.setdefault(_path(start), start)
            return self._first_of_path.setdefault(path, url) == url
        return True

    def matches(self, url: str) -> bool:
        text = url if self._request.regex_on_full_url else _path(url)
        return not _matches(self._exclude, text) and (
            not self._include or _matches(self._include, text)
        )


def _path(url: str) -> str:
    return target_of(route_as_path(url)).partition("?")[0]


def _root(start: str) -> str:
    """All below the start's path or, if that names a file, in its folder."""
    folder, _, name = _path(start.partition("#")[0]).rpartition("/")
    is_file = "." in name and name.rpartition(".")[2][:1].isalpha()
    return f"{folder}/" if is_file or not name else f"{folder}/{name}/"


def _compiled(option: str, patterns: Sequence[str]) -> list[SchemaValidator]:
    """pydantic's engine takes linear time. With Python's, one caller's pattern could stop all."""
    validators = []
    for pattern in filter(None, map(str.strip, patterns)):
        try:
            validators.append(SchemaValidator(core_schema.str_schema(pattern=pattern)))
        except SchemaError:
            raise UsageError(
                f"{option}: {pattern!r} is not a regular expression, or it looks around or"
                " refers back. Write one such as ^/blog/.*"
            ) from None
    return validators


def _matches(validators: list[SchemaValidator], text: str) -> bool:
    spellings = {text, unquote(text)}
    return any(check.isinstance_python(one) for check in validators for one in spellings)
