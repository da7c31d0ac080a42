"""Layers the settings: flags over variables and `.env`, over the config file, over the defaults."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from sitefold._config.environment import CONFIG_VARIABLE, environment, environment_values
from sitefold._config.keys import NAMES, SPELLINGS, Given, flag_of, nearest
from sitefold._config.other_tools import FACSIM_FALLBACKS
from sitefold._config.values import checked, is_given
from sitefold._model.errors import UsageError
from sitefold._model.settings import OutputSettings, Settings
from sitefold._model.work import Notify

CONFIG_FILE = Path("sitefold.yaml")


def load_settings(
    config: Path | str | None = None, *, notify: Notify | None = None, **flags: object
) -> Settings:
    """Flags are named as on the command line. None, "" and an empty list mean "not given"."""
    return layer_settings(Settings(), _config_path(config), notify=notify, **flags)


def layer_settings(
    base: Settings, path: Path | None = None, /, *, notify: Notify | None, **flags: object
) -> Settings:
    """Like `load_settings`, but over `base`, and it reads a config file only if given one."""
    notify = notify or (lambda _: None)
    from_file = _file_values(path, notify) if path else []
    return _apply(base, [*from_file, *environment_values(notify), *_flag_values(flags)])


def override(settings: Settings, **flags: object) -> Settings:
    return _apply(settings, _flag_values(flags))


def _config_path(config: Path | str | None) -> Path | None:
    if named := config or environment().get(CONFIG_VARIABLE):
        return Path(named)
    return next(
        (path for path in (CONFIG_FILE, CONFIG_FILE.with_suffix(".yml")) if path.exists()), None
    )


def _file_values(path: Path, notify: Notify) -> list[Given]:
    from sitefold._config.file import file_values

    values = file_values(path)
    shipped = [
        given.key
        for given in values
        if given.key in FACSIM_FALLBACKS and checked(given) == FACSIM_FALLBACKS[given.key]
    ]
    if shipped:
        notify(
            f"{path}: ignoring facsim's stock {' and '.join(map(str, shipped))}, which would "
            "delete content here. Remove them, or list selectors of your own."
        )
    return [given for given in values if given.key not in shipped]


def _flag_values(flags: Mapping[str, object]) -> Iterator[Given]:
    for name, value in flags.items():
        if name not in SPELLINGS:
            raise UsageError(f"{name} is not a setting. Did you mean {nearest(name, NAMES)}?")
        yield Given(SPELLINGS[name], value, flag_of(name))


def _apply(settings: Settings, layers: Iterable[Given]) -> Settings:
    strongest = {given.key: given for given in layers if is_given(given.value)}
    for key, given in strongest.items():
        section = replace(getattr(settings, key.section), **{key.name: checked(given)})
        settings = replace(settings, **{key.section: section})
    output, is_named = settings.output, NAMES["output"] in strongest
    if NAMES["in_place"] in strongest and output.in_place and not is_named:
        # In place there is no default folder: clear "dist" unless the user named it.
        folder = "" if output.dir == OutputSettings.dir else output.dir
        return replace(settings, output=replace(output, dir=folder))
    return settings
