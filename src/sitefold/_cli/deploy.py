"""`sitefold deploy`: write the files that serve and refresh a mirror."""

import getpass
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, get_args

from cyclopts import Parameter

from sitefold._cli.console import notice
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
_FROM_THE_MIRROR = {
    "nginx": "have nginx send canonical links",
    "headers": "check its size for Cloudflare Pages",
    "github": "give the workflow the extras that its pages need",
}


def deploy(
    *sources: str,
    targets: Annotated[list[Target] | None, Parameter(name="--for")] = None,
    to: Path = Path("deploy"),
    config: str | None = None,
    output: str | None = None,
    base_url: str | None = None,
    source_url: str | None = None,
    in_place: bool | None = None,
    add_links: bool | None = None,
    releases: bool | None = None,
    public: bool | None = None,
    user: str | None = None,
    force: bool = False,
) -> None:
    """Write files that serve and refresh a mirror. Run it where, and as, you run the build.

    Parameters
    ----------
    sources
        What scheduled builds mirror. Default: source.base_url in the config.
    targets
        Write only the files for this server or scheduler. Repeatable. Default: all.
    to
        The folder to write the files in.
    config
        The config file. Default: sitefold.yaml.
    output
        The mirror's folder.
    base_url
        Where the mirror will be served.
    source_url
        The URL to cite a folder's pages under.
    in_place
        Write the lines to add to an existing site that is published in place.
    add_links
        In place, have scheduled builds link each page's head to its twin.
    releases
        Build into releases, and serve the current one.
    public
        Confirm that pages fetched with a login may be published.
    user
        The account that systemd builds as. Default: yours.
    force
        Replace files that exist and differ.
    """
    flags = {"output": output, "base_url": base_url, "source_url": source_url}
    switches = {
        "in_place": in_place,
        "add_links": add_links,
        "releases": releases,
        "public": public,
    }
    settings = load_settings(config, notify=notice, **flags, **switches)
    settings = settings_for(sources, settings)
    if not settings.output.public:
        _refuse_private(settings, sources)
    wanted = targets or _default_targets(settings, sources)
    if _SCHEDULERS.intersection(wanted) and not (sources or settings.source.base_url):
        raise UsageError("name the site that scheduled builds mirror, here or in the config")
    arguments = list(sources)
    for name, value in {"config": config, **flags}.items():
        arguments += (flag_of(name), value) if value else ()
    arguments += (flag_of(name) for name, is_on in switches.items() if is_on)
    deployment = Deployment(
        settings=settings,
        build_arguments=tuple(arguments),
        working_folder=Path.cwd(),
        user=user or getpass.getuser(),
    )
    files = {
        to / name: text for target in wanted for name, text in deployment.files(target).items()
    }
    _write(files, force)
    for target in wanted:
        for sentence in deployment.passed_limits(target):
            notice(sentence)
    learnt = [what for target, what in _FROM_THE_MIRROR.items() if target in wanted]
    if learnt and not (settings.output.in_place or deployment.mirror.is_dir()):
        notice(f"Once the mirror is built, run this again to {', and to '.join(learnt)}.")


def _default_targets(settings: Settings, sources: Sequence[str]) -> list[Target]:
    """In place, a folder is built by the job that runs its generator."""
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
