"""Which model to call, where, and with which key. Nothing here imports an SDK."""

import re
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from sitefold._config.network import PROXY_VARIABLES, proxy_for, tls_context
from sitefold._model.errors import UsageError, require_extra
from sitefold._model.settings import EnrichSettings
from sitefold._model.urls import is_loopback, normalise_url, typed_url, with_scheme
from sitefold._model.work import Notify

_OLLAMA_PORT = 11434
_OLLAMA_CONTEXT_TOKENS = 4096
# OLLAMA_HOST also tells the server where to listen, and these mean "everywhere".
_EVERY_ADDRESS = re.compile(r"^(\w+://)?(?:0\.0\.0\.0|\[::\]|::$|(?=:\d+(?:/|$)))")


class _Provider(NamedTuple):
    default_model: str
    sdk: str
    service: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]


_PROVIDERS = {
    "anthropic": _Provider(
        "claude-haiku-5-5",
        "anthropic",
        "https://api.anthropic.com/",
        ("ANTHROPIC_API_KEY",),
        ("ANTHROPIC_BASE_URL",),
    ),
    "openai": _Provider(
        "gpt-6-luna", "openai", "https://api.openai.com/", ("OPENAI_API_KEY",), ("OPENAI_BASE_URL",)
    ),
    "gemini": _Provider(
        "gemini-3.5-flash-lite",
        "google",
        "https://generativelanguage.googleapis.com/",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"),
    ),
    "ollama": _Provider(
        "llama3.2", "openai", "", ("OLLAMA_API_KEY",), ("OLLAMA_BASE_URL", "OLLAMA_HOST")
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
    proxy: str | None = field(repr=False)
    """Empty for none, and None to go by the system's settings."""
    tls: Callable[[], ssl.SSLContext] = field(repr=False)


def model_name(settings: EnrichSettings) -> str:
    return settings.model or _PROVIDERS[settings.provider].default_model


def context_tokens(settings: EnrichSettings, variables: Mapping[str, str]) -> int | None:
    """Ollama cuts a longer exchange in silence, and its OpenAI route cannot ask for more room."""
    if settings.provider != "ollama":
        return None
    stated = variables.get("OLLAMA_CONTEXT_LENGTH", "")
    return (int(stated) if stated.isdecimal() else 0) or _OLLAMA_CONTEXT_TOKENS


def find_endpoint(
    settings: EnrichSettings, variables: Mapping[str, str], notify: Notify
) -> Endpoint:
    """Raises UsageError, with the remedy, unless the SDK is installed and a key is at hand."""
    provider = _PROVIDERS[settings.provider]
    for module in ("pydantic_ai", provider.sdk):
        require_extra("llm", module, "Calling a model")
    key_variable = _first_set(provider.key_variables, variables)
    url_variable = _first_set(provider.url_variables, variables)
    key, typed = variables.get(key_variable, ""), variables.get(url_variable, "")
    if settings.provider == "ollama":
        typed = _EVERY_ADDRESS.sub(r"\g<1>127.0.0.1", typed.strip("\"'")) or "localhost"
    # Local servers, which speak OpenAI's protocol, seldom ask for a key.
    if not key and not (typed and provider.sdk == "openai"):
        raise UsageError(f"{key_variable} is not set, in the environment or in .env")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{key_variable} holds characters that no key has. Paste it again")
    base_url = _base_url(settings.provider, typed, url_variable) if typed else None
    return Endpoint(
        provider=settings.provider,
        model=model_name(settings),
        base_url=base_url,
        key=key,
        key_variable=key_variable,
        url_variable=url_variable,
        proxy=_proxy(typed_url(base_url or provider.service), variables),
        tls=partial(tls_context, variables, notify),
    )


def _proxy(url: str, variables: Mapping[str, str]) -> str | None:
    if is_loopback(url):
        return ""
    if proxy := proxy_for(url, variables):
        return proxy.url
    return "" if variables.keys() & PROXY_VARIABLES else None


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
