"""`sitefold deploy`: write the files that serve and refresh a mirror."""

import getpass
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, get_args

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import Config, OutputFlags
from sitefold._config.keys import flag_of
from sitefold._config.loading import load_settings
from sitefold._jobs.build.in_place import settings_for
from sitefold._jobs.deploy import Deployment, Target
from sitefold._mirror.manifest import not_public
from sitefold._mirror.mirror import Mirror, live_mirror
from sitefold._model.errors import UsageError
from sitefold._model.settings import Settings
from sitefold._retrieve.policy.access import access_to
from sitefold._sources.git import GIT_PREFIX

_SCHEDULERS = {"systemd", "cron", "github"}
_NEEDS_A_BUILT_MIRROR = {
    "nginx": "have nginx send canonical links",
    "headers": "check its size for Cloudflare Pages",
    "github": "give the workflow the extras that its pages need",
}


def deploy(
    *sources: str,
    targets: Annotated[list[Target] | None, Parameter(name="--for")] = None,
    to: Path = Path("deploy"),
    config: Config = None,
    source_url: str | None = None,
    flags: OutputFlags | None = None,
    user: str | None = None,
    force: bool = False,
) -> None:
    """Write files that serve and refresh a mirror. Run it in the same folder as the build.

    Args:
        sources: What scheduled builds mirror. Default: source_url.
        targets: Write only the files for this server or scheduler. Repeatable. Default: all.
        to: The folder to write the files in.
        source_url: The URL to cite a folder's pages under.
        user: The account that systemd builds as. Default: yours.
        force: Replace files that exist and differ.
    """
    given = {"config": config, **vars(flags or OutputFlags()), "source_url": source_url}
    settings = settings_for(sources, load_settings(notify=notice, **given))
    if not settings.output.public:
        _refuse_private(settings, sources)
    wanted = targets or _default_targets(settings, sources)
    if _SCHEDULERS.intersection(wanted) and not (sources or settings.source.base_url):
        raise UsageError("name the site that scheduled builds mirror, here or in the config")
    deployment = Deployment(
        settings=settings,
        build_arguments=(*sources, *_as_arguments(given)),
        working_folder=Path.cwd(),
        user=user or getpass.getuser(),
    )
    files = {
        to / name: text for target in wanted for name, text in deployment.files(target).items()
    }
    _write(files, force)
    _give_notices(deployment, wanted)


def _as_arguments(flags: Mapping[str, object]) -> Iterator[str]:
    """Flags with a value first, and then the switches."""
    for name, value in sorted(flags.items(), key=lambda flag: flag[1] is True):
        if value:
            yield from [flag_of(name)] if value is True else [flag_of(name), str(value)]


def _give_notices(deployment: Deployment, wanted: Sequence[Target]) -> None:
    for target in wanted:
        for sentence in deployment.passed_limits(target):
            notice(sentence)
    pending = [what for target, what in _NEEDS_A_BUILT_MIRROR.items() if target in wanted]
    if pending and not (deployment.settings.output.in_place or deployment.mirror.is_dir()):
        notice(f"Once the mirror is built, run this again to {', and to '.join(pending)}.")


def _default_targets(settings: Settings, sources: Sequence[str]) -> list[Target]:
    """A folder that is built in place needs no schedule: the job of its generator builds it."""
    if not settings.output.in_place:
        return list(get_args(Target))
    is_scheduled = any("://" in name for name in sources or [settings.source.base_url])
    left_out = {"github"} if is_scheduled else _SCHEDULERS
    return [target for target in get_args(Target) if target not in left_out]


def _refuse_private(settings: Settings, sources: Sequence[str]) -> None:
    exposure = "these files would publish them"
    if not settings.output.in_place:
        Mirror(live_mirror(Path(settings.output.dir))).manifest().require_public(exposure)
    names = (name.removeprefix(GIT_PREFIX) for name in (*sources, settings.source.base_url))
    sites = [name for name in names if name.lower().startswith(("http://", "https://"))]
    if access_to(sites[:1], settings, lambda notice: None, private=False).has_credentials:
        raise not_public(exposure)


def _write(files: dict[Path, str], force: bool) -> None:
    differing = [
        str(path)
        for path, text in files.items()
        if path.exists() and path.read_bytes() != text.encode()
    ]
    if differing and not force:
        raise UsageError(f"this would replace {', '.join(differing)}: add --force, or use --to")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        print(path)
