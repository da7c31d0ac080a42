"""A loopback model service that speaks the Anthropic, Chat Completions and Gemini wire formats."""

import json
import threading
from dataclasses import dataclass, field

from tests.support.site import Reply

KEY = "sk-test-0123456789"
PROVIDERS = ("anthropic", "openai", "gemini", "ollama")
INPUT_TOKENS, OUTPUT_TOKENS = 100, 20


@dataclass
class Call:
    model: str
    system: str
    user: str
    max_tokens: int
    key: str
    body: dict
    time: float

    @property
    def title(self):
        return self.user.partition("# ")[2].partition("\n")[0]


@dataclass
class CutShort:
    text: str


@dataclass
class Failure:
    """`kind` is a key of ERRORS."""

    kind: str
    headers: dict = field(default_factory=dict)


# For each: the message; Anthropic's status and type; OpenAI's status and code; Gemini's.
ERRORS = {
    "key": (
        f"API key not valid: {KEY}",
        (401, "authentication_error"),
        (401, "invalid_api_key"),
        (400, "INVALID_ARGUMENT"),
    ),
    "model": (
        "No such model",
        (404, "not_found_error"),
        (404, "model_not_found"),
        (404, "NOT_FOUND"),
    ),
    "quota": (
        "Please enable billing",
        (402, "billing_error"),
        (429, "insufficient_quota"),
        (400, "FAILED_PRECONDITION"),
    ),
    "rate": (
        "Slow down",
        (429, "rate_limit_error"),
        (429, "rate_limit_exceeded"),
        (429, "RESOURCE_EXHAUSTED"),
    ),
    "busy": ("Overloaded", (529, "overloaded_error"), (503, "server_error"), (503, "UNAVAILABLE")),
    "request": (
        "Bad input",
        (400, "invalid_request_error"),
        (400, "invalid_value"),
        (400, "INVALID_ARGUMENT"),
    ),
}


def about_the_page(call):
    faq = f"\n\nQ: What is {call.title}?\nA: A page." if "Q:" in call.system else ""
    return f"All about {call.title}.{faq}"


class ModelService:
    """`answer` maps a Call to text, a CutShort, a Failure or a raw Reply."""

    def __init__(self, serve, provider, answer=about_the_page):
        self.provider = provider
        self.answer = answer
        self.calls = []
        self.most_in_flight = self._in_flight = 0
        self._lock = threading.Lock()
        self.site = serve({"*": self._handle})

    def variables(self):
        origin = self.site.origin
        return {
            "anthropic": {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": origin},
            "openai": {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{origin}/v1"},
            "gemini": {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": origin},
            "ollama": {"OLLAMA_API_KEY": KEY, "OLLAMA_HOST": origin.removeprefix("http://")},
        }[self.provider]

    def export(self, monkeypatch):
        for name, value in self.variables().items():
            monkeypatch.setenv(name, value)
        return self

    def titles(self):
        return sorted(call.title for call in self.calls)

    def _handle(self, request):
        path = request.target.partition("?")[0]
        wire = {"/v1/messages": _Anthropic, "/v1/chat/completions": _Chat}.get(path)
        if path.startswith("/v1beta/models/") and path.endswith(":generateContent"):
            wire = _Gemini
        if wire is None:
            return Reply("No such route", 404)
        body = json.loads(request.body)
        call = Call(*wire.read(request, body), body, request.time)
        with self._lock:
            self.calls.append(call)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        answer = self.answer(call)
        with self._lock:
            self._in_flight -= 1
        match answer:
            case Reply():
                return answer
            case Failure(kind, headers):
                status, error = wire.error(kind)
                return Reply(json.dumps(error), status, "application/json", headers)
            case CutShort(text):
                return Reply(json.dumps(wire.reply(call, text, True)), 200, "application/json")
        return Reply(json.dumps(wire.reply(call, answer, False)), 200, "application/json")


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _bearer(request):
    return request.headers["Authorization"].removeprefix("Bearer ")


class _Anthropic:
    @staticmethod
    def read(request, body):
        user = _text(body["messages"][0]["content"])
        key = request.headers["x-api-key"] or _bearer(request)
        return body["model"], _text(body["system"]), user, body["max_tokens"], key

    @staticmethod
    def reply(call, text, cut):
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": call.model,
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": "max_tokens" if cut else "end_turn",
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }

    @staticmethod
    def error(kind):
        message, (status, name), _, _ = ERRORS[kind]
        return status, {"type": "error", "error": {"type": name, "message": message}}


class _Chat:
    @staticmethod
    def read(request, body):
        system, user = (_text(message["content"]) for message in body["messages"])
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        return body["model"], system, user, limit, _bearer(request)

    @staticmethod
    def reply(call, text, cut):
        message = {"role": "assistant", "content": text}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": call.model,
            "choices": [
                {"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}
            ],
            "usage": {
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }

    @staticmethod
    def error(kind):
        message, _, (status, code), _ = ERRORS[kind]
        return status, {"error": {"message": message, "type": code, "code": code}}


class _Gemini:
    @staticmethod
    def read(request, body):
        return (
            request.target.removeprefix("/v1beta/models/").partition(":")[0],
            _text(body["systemInstruction"]["parts"]),
            _text(body["contents"][0]["parts"]),
            body["generationConfig"]["maxOutputTokens"],
            request.headers["x-goog-api-key"],
        )

    @staticmethod
    def reply(call, text, cut):
        content = {"role": "model", "parts": [{"text": text}] if text else []}
        return {
            "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}],
            "usageMetadata": {
                "promptTokenCount": INPUT_TOKENS,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
            },
            "modelVersion": call.model,
        }

    @staticmethod
    def error(kind):
        message, _, _, (code, status) = ERRORS[kind]
        error = {"code": code, "message": message, "status": status}
        if kind == "key":
            detail = "type.googleapis.com/google.rpc.ErrorInfo"
            error["details"] = [{"@type": detail, "reason": "API_KEY_INVALID"}]
        return code, {"error": error}
