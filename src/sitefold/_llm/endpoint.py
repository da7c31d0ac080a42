"""Which model to call, where, and with which key. Nothing here imports an SDK."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from sitefold._model.errors import UsageError, require_extra
from sitefold._model.settings import EnrichSettings
from sitefold._model.urls import normalise_url, with_scheme

_OLLAMA_PORT = 11434


class _Provider(NamedTuple):
    default_model: str
    sdk: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]


_PROVIDERS = {
    "anthropic": _Provider(
        "claude-haiku-5-5", "anthropic", ("ANTHROPIC_API_KEY",), ("ANTHROPIC_BASE_URL",)
    ),
    "openai": _Provider("gpt-6-luna", "openai", ("OPENAI_API_KEY",), ("OPENAI_BASE_URL",)),
    "gemini": _Provider(
        "gemini-3.5-flash-lite",
        "google",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"),
    ),
    "ollama": _Provider(
        "llama3.2", "openai", ("OLLAMA_API_KEY",), ("OLLAMA_BASE_URL", "OLLAMA_HOST")
    ),
}


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    provider: str
    model: str
    base_url: str | None = field(repr=False)
    """None for the provider's own service."""
    key: str = field(repr=False)
    key_variable: str
    url_variable: str


def model_name(settings: EnrichSettings) -> str:
    return settings.model or _PROVIDERS[settings.provider].default_model


def find_endpoint(settings: EnrichSettings, variables: Mapping[str, str]) -> Endpoint:
    """Raises UsageError, with the remedy, unless the SDK is installed and a key is at hand."""
    provider = _PROVIDERS[settings.provider]
    for module in ("pydantic_ai", provider.sdk):
        require_extra("llm", module, "Calling a model")
    key_variable = _first_set(provider.key_variables, variables)
    url_variable = _first_set(provider.url_variables, variables)
    key, typed_url = variables.get(key_variable, ""), variables.get(url_variable, "")
    if settings.provider == "ollama":
        typed_url = typed_url or "localhost"
    # Local servers, which speak OpenAI's protocol, seldom ask for a key.
    if not key and not (typed_url and provider.sdk == "openai"):
        raise UsageError(f"{key_variable} is not set, in the environment or in .env")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{key_variable} holds characters that no key has. Paste it again")
    return Endpoint(
        provider=settings.provider,
        model=model_name(settings),
        base_url=_base_url(settings.provider, typed_url, url_variable) if typed_url else None,
        key=key,
        key_variable=key_variable,
        url_variable=url_variable,
    )


def _first_set(names: tuple[str, ...], variables: Mapping[str, str]) -> str:
    return next((name for name in names if name in variables), names[0])


def _base_url(provider: str, typed: str, variable: str) -> str:
    url = with_scheme(typed).rstrip("/")
    if normalise_url(url) is None:
        raise UsageError(f"{variable} must be a web address like http://localhost:8080/v1")
    if provider != "ollama":
        return url
    if "://" not in typed:
        # OLLAMA_HOST is a host with an optional port, and means plain HTTP.
        address = urlsplit(f"http://{typed}")
        port = "" if address.port else f":{_OLLAMA_PORT}"
        url = f"http://{address.netloc}{port}{address.path.rstrip('/')}"
    return f"{url.removesuffix('/v1')}/v1"
