import pytest

from sitefold._llm import caller
from tests.support.models import ModelService, about_the_page


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(caller, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture
def model(serve, monkeypatch):
    """Starts a model service and points the provider's variables at it."""

    def start(provider="openai", answer=about_the_page):
        return ModelService(serve, provider, answer).export(monkeypatch)

    return start
