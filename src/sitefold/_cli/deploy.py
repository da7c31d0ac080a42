"""`sitefold deploy`: write the files that serve and refresh a mirror."""

import getpass
from pathlib import Path
from typing import Annotated, get_args

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._config.keys import flag_of
from sitefold._config.loading import load_settings
from sitefold._jobs.deploy import Deployment, Target
from sitefold._model.errors import UsageError

_SCHEDULERS = {"systemd", "cron", "github"}


def deploy(
    *sources: str,
    targets: Annotated[list[Target] | None, Parameter(name="--for")] = None,
    to: Path = Path("deploy"),
    config: str | None = None,
    output: str | None = None,
    base_url: str | None = None,
    source_url: str | None = None,
    releases: bool | None = None,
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
        Where a folder of HTML is served.
    releases
        Build into releases, and serve the current one.
    user
        The account that systemd builds as. Default: yours.
    force
        Replace files that exist and differ.
    """
    flags = {"output": output, "base_url": base_url, "source_url": source_url}
    settings = load_settings(config, notify=notice, releases=releases, **flags)
    wanted = targets or list(get_args(Target))
    if _SCHEDULERS.intersection(wanted) and not (sources or settings.source.base_url):
        raise UsageError("name the site that scheduled builds mirror, here or in the config")
    arguments = list(sources)
    for name, value in {"config": config, **flags}.items():
        arguments += (flag_of(name), value) if value else ()
    deployment = Deployment(
        settings=settings,
        build_arguments=(*arguments, "--releases") if releases else tuple(arguments),
        working_folder=Path.cwd(),
        user=user or getpass.getuser(),
    )
    files = {
        to / name: text for target in wanted for name, text in deployment.files(target).items()
    }
    _write(files, force)
    if "nginx" in wanted and not deployment.mirror.is_dir():
        notice("Once the mirror is built, run this again so that nginx sends canonical links.")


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
