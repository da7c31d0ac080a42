"""Settings from environment variables and the `.env` file."""

import os
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path

from sitefold._config.keys import NAMES, SPELLINGS, Given, nearest, plain_name
from sitefold._config.other_tools import WEB2LLM_OUTPUT_VARIABLE, WEB2LLM_VARIABLES
from sitefold._config.values import checked
from sitefold._model.errors import UsageError
from sitefold._model.files import explained_if_unreadable
from sitefold._model.work import Notify

PREFIX = "SITEFOLD_"
CONFIG_VARIABLE = f"{PREFIX}CONFIG"
HOME_VARIABLE = f"{PREFIX}HOME"

_DOTENV = Path(".env")


def environment() -> dict[str, str]:
    """The process's variables over those of `.env`, in capitals. Empty ones are left out."""
    return _tidy(_dotenv()) | _tidy(os.environ)


def saving_folder() -> Path:
    """Where single pages are saved when no flag names a folder."""
    return Path(environment().get(WEB2LLM_OUTPUT_VARIABLE, "output"))


def environment_values(notify: Notify) -> Iterator[Given]:
    """The settings that variables give, weakest first."""
    layers = [(_tidy(_dotenv()), f" in {_DOTENV}"), (_tidy(os.environ), "")]
    # Other programs use Web2LLM's plain names too, so any variable of our own outranks them.
    for variables, where in layers:
        for name, key in WEB2LLM_VARIABLES.items():
            if name in variables and _is_usable(given := Given(key, variables[name], name + where)):
                yield given
    for variables, where in layers:
        yield from _own_values(variables, where, notify)


def _is_usable(given: Given) -> bool:
    """An invalid value, such as REQUEST_TIMEOUT=30s, is meant for another program."""
    try:
        checked(given)
    except UsageError:
        return False
    return True


def _own_values(variables: Mapping[str, str], where: str, notify: Notify) -> Iterator[Given]:
    for variable, value in sorted(variables.items()):
        if not variable.startswith(PREFIX) or variable in (CONFIG_VARIABLE, HOME_VARIABLE):
            continue
        name = plain_name(variable.removeprefix(PREFIX))
        if name in SPELLINGS:
            yield Given(SPELLINGS[name], value, variable + where)
        else:
            # Not an error: Kubernetes, for one, sets SITEFOLD_PORT for a service of that name.
            meant = nearest(name, NAMES, likeness=0.7)
            hint = f" Did you mean {PREFIX}{meant.upper()}?" if meant else ""
            notify(f"{variable}{where} is not a setting and is ignored.{hint}")


def _tidy(variables: Mapping[str, str | None]) -> dict[str, str]:
    # Sorted, so that http_proxy outranks HTTP_PROXY, as it does for other tools.
    stripped = {name.upper(): (variables[name] or "").strip() for name in sorted(variables)}
    return {name: value for name, value in stripped.items() if value}


def _dotenv() -> Mapping[str, str | None]:
    # A folder of this name is a virtual environment.
    if not _DOTENV.is_file():
        return {}
    from dotenv import dotenv_values

    with explained_if_unreadable(str(_DOTENV)):
        text = _DOTENV.read_text(encoding="utf-8-sig")
    # Text that is copied from a web page has no-break spaces.
    return dotenv_values(stream=StringIO(text.replace("\xa0", " ")))
