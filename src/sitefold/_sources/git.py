"""A shallow checkout of one commit, made with the user's own git."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from netrc import NetrcParseError, netrc
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from sitefold._config.environment import environment
from sitefold._config.network import PROXY_VARIABLES
from sitefold._model.errors import BuildError, UsageError
from sitefold._model.text import one_line

GIT_PREFIX = "git+"

_SOURCE = re.compile(
    r"git\+(?P<scheme>(?:https?|ssh|git|file)://)(?P<login>[^/]*@)?(?P<place>[^@#]+)"
    r"(?:@(?P<ref>[^#]+))?(?:#(?P<options>.*))?"
)
_REF = re.compile(r"[^\s:*^~+-][^\s:*^~]*")
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.autocrlf=false",
    "core.fsmonitor=false",
    "core.longpaths=true",
    "gc.auto=0",
)
# git sets these for its hooks. A build started by a hook must not act on that repository.
_HOOK_VARIABLE = re.compile(r"GIT_(?:\w*DIR\w*|WORK_TREE|INDEX_FILE|NAMESPACE|PREFIX)")
# For an anonymous request, these settings are emptied and these variables removed.
_LOGIN_SETTINGS = ("credential.helper=", "core.askPass=", "http.{url}.cookieFile=")
_LOGIN_VARIABLES = ("GIT_ASKPASS", "SSH_ASKPASS")
_MOST_NEAR = 5
_LONGEST_SECONDS = 1800


class GitError(BuildError):
    def __init__(self, repository: str, stderr: str) -> None:
        self.stderr = re.sub(r"://[^/\s]*@", "://", stderr).strip()
        cause = one_line(self.stderr.partition("\n")[0])
        super().__init__(
            f"git cannot read {repository} ({cause}). Check the address and your access."
        )


def run_git(
    command: list[str], folder: Path, variables: dict[str, str], repository: str, seconds: int
) -> str:
    """Its output. `repository` is the name for error messages."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=variables | {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        message = f"git took too long over {repository}. Clone it, and name the folder."
        raise BuildError(message) from None
    if done.returncode:
        raise GitError(repository, done.stderr)
    return done.stdout.strip()


def git_command(*arguments: str, settings: Sequence[str] = ()) -> list[str]:
    """A command line that runs none of the repository's hooks."""
    options = (part for setting in (*_SETTINGS, *settings) for part in ("-c", setting))
    return ["git", *options, *arguments]


def git_environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not _HOOK_VARIABLE.fullmatch(k)}


class Repository(NamedTuple):
    url: str
    shown: str
    """The URL without a login, and without the folders above a local repository."""
    ref: str
    subdirectory: str

    @classmethod
    def named(cls, source: str) -> "Repository":
        """`source` is written as for pip: git+URL[@REF][#subdirectory=PATH]."""
        found = _SOURCE.fullmatch(source.strip())
        options = parse_qs(found["options"] or "", keep_blank_values=True) if found else {}
        if not found or options.keys() - {"subdirectory", "egg"}:
            raise UsageError(
                "Name a repository as git+https://HOST/PATH[@REF][#subdirectory=PATH]."
            )
        scheme, place, ref = found["scheme"], found["place"], found["ref"] or "HEAD"
        if not _REF.fullmatch(ref):
            raise UsageError(f"{ref!r} is not a branch, a tag or a commit.")
        shown = place.rstrip("/").rpartition("/")[2] if scheme == "file://" else scheme + place
        subdirectory = options.get("subdirectory", [""])[0].strip("/")
        return cls(scheme + (found["login"] or "") + place, shown, ref, subdirectory)

    @property
    def name(self) -> str:
        return self.shown.rstrip("/").rpartition("/")[2].removesuffix(".git")

    def check_out(self, folder: Path, proxy: str) -> "Checkout":
        if shutil.which("git") is None:
            raise UsageError(f"Reading {self.shown} needs git. Install it, or name a folder.")
        self._git(folder, "init", "--quiet", "--template=")
        took_a_login = self._fetch(folder, proxy)
        self._git(folder, "checkout", "--quiet", "--no-recurse-submodules", "FETCH_HEAD")
        inner = (folder / self.subdirectory).resolve()
        if not (inner.is_dir() and inner.is_relative_to(folder.resolve())):
            folders = self._git(folder, "ls-tree", "-rd", "--name-only", "HEAD").splitlines()
            raise UsageError(
                f"{self.shown} has no folder {self.subdirectory} at {self.ref}."
                + _near(self.subdirectory, folders)
            )
        revision = f"{GIT_PREFIX}{self.shown}@{self._git(folder, 'rev-parse', 'HEAD')}"
        return Checkout(folder, self.name, revision, took_a_login)

    def _fetch(self, folder: Path, proxy: str) -> bool:
        """Tries without the user's logins first. Returns whether one was needed."""
        shallow = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
        fetch = ("fetch", *shallow, "--", self.url, self.ref)
        # The user's config may send git to another address than the one named.
        url = self._git(folder, "ls-remote", "--get-url", "--", self.url)
        has_login = self._always_logs_in(folder, url)
        if url.startswith("http") and not has_login:
            # A server may answer a stranger with 401, 403, 404 or a login page.
            with suppress(BuildError):
                self._git(folder, *fetch, proxy=proxy, anonymous_at=url)
                return False
            has_login = True
        self._git(folder, *fetch, proxy=proxy)
        return has_login

    def _always_logs_in(self, folder: Path, url: str) -> bool:
        parts = urlsplit(url)
        if not parts.scheme.startswith("http"):
            return parts.scheme not in ("file", "git") and not Path(url).is_absolute()
        with suppress(OSError, NetrcParseError):
            if netrc().authenticators(parts.hostname or ""):
                return True
        for setting in ("http.extraHeader", "http.sslCert"):
            # git exits with an error if the setting is absent.
            with suppress(BuildError):
                if self._git(folder, "config", "--get-urlmatch", setting, url):
                    return True
        return "@" in parts.netloc or "GIT_SSL_CERT" in os.environ

    def _git(self, folder: Path, *arguments: str, proxy: str = "", anonymous_at: str = "") -> str:
        inherited, settings = git_environment(), list[str]()
        if anonymous_at:
            settings += (setting.format(url=anonymous_at) for setting in _LOGIN_SETTINGS)
            inherited = {k: v for k, v in inherited.items() if k not in _LOGIN_VARIABLES}
        # These may come from .env, and git reads them in lower case.
        inherited |= {k.lower(): v for k, v in environment().items() if k in PROXY_VARIABLES}
        if proxy:
            inherited |= {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "", "NO_PROXY": ""}
        command = git_command(*arguments, settings=settings)
        try:
            return run_git(command, folder, inherited, self.shown, _LONGEST_SECONDS)
        except GitError as error:
            if not re.search("couldn't find remote ref|not our ref|unadvertised ob", error.stderr):
                raise
        listing = ("ls-remote", "--refs", "--heads", "--tags", "--", self.url)
        refs = self._git(folder, *listing, proxy=proxy, anonymous_at=anonymous_at)
        raise UsageError(
            f"{self.shown} has no {self.ref}. Name a branch, a tag or a whole commit hash."
            + _near(self.ref, re.findall(r"\trefs/\w+/(.+)", refs))
        )


def _near(wanted: str, names: list[str]) -> str:
    """A sentence that lists the names most like a wrong one: "v2.0" or "tool-2.0" for "2.0"."""
    holders = sorted(
        (name for name in names if wanted.lstrip("v").lower() in name.lower()), key=len
    )
    near = list(dict.fromkeys([*holders, *get_close_matches(wanted, names, _MOST_NEAR, 0.3)]))
    return f" The nearest are: {one_line(', '.join(near[:_MOST_NEAR]))}." if near else ""


class Checkout(NamedTuple):
    root: Path
    name: str
    revision: str
    """As git+URL@COMMIT."""
    took_a_login: bool
