"""One request through a provider's SDK. Importing this module takes seconds: do it late."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from sitefold._llm.endpoint import Endpoint
from sitefold._llm.exchange import CallError, Prompt, Reply, Trouble
from sitefold._model.text import one_line

# A local model on a CPU can take minutes over one page.
_TIMEOUT = httpx2.Timeout(600, connect=10)
_LONGEST_WAIT_SECONDS = 300
_NO_KEY = "none"


@asynccontextmanager
async def open_model(endpoint: Endpoint) -> AsyncIterator[Model]:
    """The SDKs' own retries are off: they differ, and none pauses the other calls on a 429."""
    make = {"anthropic": _anthropic, "gemini": _gemini}.get(endpoint.provider, _chat_completions)
    try:
        client = httpx2.AsyncClient(
            proxy=endpoint.proxy or None,
            trust_env=endpoint.proxy is None,
            verify=endpoint.tls(),
            timeout=_TIMEOUT,
        )
        model = make(endpoint, client)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        message = (
            f"cannot make a client for {endpoint.provider} ({_quotable(str(error), endpoint)}): "
            "check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
        )
        raise CallError(message, Trouble.SETUP) from None
    async with client, model:
        yield model


def _anthropic(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    provider = AnthropicProvider(
        api_key=endpoint.key, base_url=endpoint.base_url, http_client=client
    )
    provider.client.max_retries = 0
    return AnthropicModel(endpoint.model, provider=provider)


def _gemini(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(api_key=endpoint.key, base_url=endpoint.base_url, http_client=client)
    return GoogleModel(endpoint.model, provider=provider)


def _chat_completions(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    kind = OllamaProvider if endpoint.provider == "ollama" else OpenAIProvider
    provider = kind(base_url=endpoint.base_url, api_key=endpoint.key or _NO_KEY, http_client=client)
    provider.client.max_retries = 0
    # OpenAI's models insist on max_completion_tokens; many other servers know only max_tokens.
    from_openai = endpoint.provider == "openai" and (
        endpoint.base_url is None or endpoint.model.startswith(("gpt-", "o3", "o4"))
    )
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=from_openai,
        # The SDK would drop a <think> that is never closed, and give the thought as the answer.
        thinking_tags=("<\0>", "</\0>"),
    )
    return OpenAIChatModel(endpoint.model, provider=provider, profile=profile)


async def send(model: Model, endpoint: Endpoint, prompt: Prompt) -> Reply:
    request = ModelRequest([SystemPromptPart(prompt.system), UserPromptPart(prompt.user)])
    settings = ModelSettings(max_tokens=prompt.max_tokens, thinking=False)
    if endpoint.provider == "ollama":
        # The SDK does not know which of Ollama's models think. gpt-oss can only think less.
        settings["extra_body"] = {
            "reasoning_effort": "low" if "gpt-oss" in endpoint.model else "none"
        }
    try:
        response = await model_request(model, [request], model_settings=settings)
    except errors.AgentRunError as error:
        # The SDK's error holds the request, key included.
        raise _translate(error, endpoint) from None
    except Exception as error:  # noqa: BLE001
        # On a reply of the wrong shape or encoding, each SDK lets errors of its own through.
        message = f"{endpoint.provider} gave no usable reply ({type(error).__name__})"
        raise CallError(message, Trouble.PASSING) from None
    return Reply(
        # JSON can carry half of a surrogate pair, which no file can.
        text=(response.text or "").encode(errors="ignore").decode(),
        cut_short=response.finish_reason == "length",
        was_stopped=response.finish_reason in ("content_filter", "error"),
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
    )


def _translate(error: errors.AgentRunError, endpoint: Endpoint) -> CallError:
    trouble, cause = _diagnose(error, endpoint)
    words = _quotable(_own_words(error), endpoint)
    message = f"{endpoint.provider} {cause}" + (f" ({words})" if words else "")
    return CallError(message, trouble, getattr(error, "retry_after", None))


def _quotable(words: str, endpoint: Endpoint) -> str:
    return one_line(words.replace(endpoint.key, "…") if endpoint.key else words)[:200]


def _diagnose(error: errors.AgentRunError, endpoint: Endpoint) -> tuple[Trouble, str]:
    address = f"check {endpoint.url_variable}" if endpoint.base_url else "check the network"
    match error:
        case errors.ModelAPIError(retry_after=float(wait)) if wait > _LONGEST_WAIT_SECONDS:
            return Trouble.SETUP, f"asks for a wait of {wait / 60:.0f} minutes: run again later"
        case errors.ModelAuthenticationError() if getattr(error, "status_code", None) == 403:
            return Trouble.FORBIDDEN, f"forbids it: if for all pages, check {endpoint.key_variable}"
        case errors.ModelAuthenticationError():
            return Trouble.SETUP, f"rejected the key: check {endpoint.key_variable}"
        case errors.ModelQuotaExceededError():
            return Trouble.SETUP, "says that the account's quota or credit is used up"
        case errors.ModelNotFoundError():
            also = f" and {endpoint.url_variable}" if endpoint.base_url else ""
            return Trouble.SETUP, f"has no model {endpoint.model}: check --llm-name{also}"
        case errors.ModelRateLimitError():
            return Trouble.RATE_LIMIT, "limits the rate: lower enrich_concurrency"
        case errors.ModelContextWindowExceededError():
            return Trouble.REJECTED, "found the page too long: lower max_input_chars"
        case errors.ModelConnectionError(phase="connect"):
            return Trouble.UNREACHABLE, f"cannot be reached: {address}"
        case errors.ContentFilterError():
            return Trouble.REQUEST, "filtered the request"
        case errors.ModelRequestRejectedError():
            return Trouble.REJECTED, "refused the request"
    return Trouble.PASSING, "gave no usable reply"


def _own_words(error: errors.AgentRunError) -> str:
    """The status and the provider's message, which each nests in its own way."""
    if not isinstance(error, errors.ModelHTTPError):
        return error.message
    body = error.body
    while isinstance(body, Mapping):
        body = body.get("error") or body.get("message") or body.get("detail")
    return f"HTTP {error.status_code}" + (f": {body}" if body else "")
