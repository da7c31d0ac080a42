import os

import pytest

from tests.support.site import Site

_OUTSIDE_SETTINGS = ("SITEFOLD_", "ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "OLLAMA_")


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, with no key or setting from the real environment."""
    for name in list(os.environ):
        if name.upper().startswith(_OUTSIDE_SETTINGS) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("SITEFOLD_HOME", str(tmp_path_factory.mktemp("library")))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def serve():
    """Starts loopback sites: `site = serve({"/": page("Home")})`."""
    sites = []

    def start(routes=None):
        sites.append(Site(routes))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
