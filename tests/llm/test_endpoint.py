import pytest

from sitefold._llm.endpoint import find_endpoint
from sitefold._model.errors import UsageError
from sitefold._model.settings import EnrichSettings


@pytest.mark.parametrize(
    ("variables", "url"),
    [
        ({}, "http://localhost:11434/v1"),
        ({"OLLAMA_HOST": ":11434"}, "http://127.0.0.1:11434/v1"),
        ({"OLLAMA_HOST": "0.0.0.0"}, "http://127.0.0.1:11434/v1"),
        ({"OLLAMA_HOST": '"[::]:8000"'}, "http://127.0.0.1:8000/v1"),
        ({"OLLAMA_HOST": "http://0.0.0.0:8000"}, "http://127.0.0.1:8000/v1"),
        ({"OLLAMA_HOST": "gpu-box"}, "http://gpu-box:11434/v1"),
        ({"OLLAMA_HOST": "gpu-box:8000"}, "http://gpu-box:8000/v1"),
        ({"OLLAMA_HOST": "https://ollama.example/"}, "https://ollama.example/v1"),
        ({"OLLAMA_HOST": "a", "OLLAMA_BASE_URL": "http://b:1/v1/"}, "http://b:1/v1"),
    ],
)
def test_ollama_is_found_as_its_own_client_finds_it(variables, url):
    assert find_endpoint(EnrichSettings(provider="ollama"), variables, print).base_url == url


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"ANTHROPIC_API_KEY": "secret"}, "OPENAI_API_KEY is not set"),
        ({"OPENAI_API_KEY": "“secret”"}, "OPENAI_API_KEY holds"),
        ({"OPENAI_BASE_URL": "ftp://me:secret@host"}, "OPENAI_BASE_URL must be"),
    ],
)
def test_a_wrong_variable_is_named_but_not_shown(variables, named):
    with pytest.raises(UsageError, match=named) as raised:
        find_endpoint(EnrichSettings(provider="openai"), variables, print)
    assert "secret" not in str(raised.value)
