"""A loopback web site whose routes a test sets, and changes between requests."""

import contextlib
import hashlib
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """`body` is text, bytes, or an iterable of bytes that is streamed until the server hangs up."""

    body: object = b""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes
    time: float
    status: int = 0


def page(title, body="", *, links=(), head=""):
    anchors = "".join(f'<li><a href="{link}">{link}</a></li>' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head><body>'
        f"<nav><ul>{anchors}</ul></nav><main><h1>{title}</h1>"
        f"{body or f'<p>This page is all about {title}, in a few plain words.</p>'}"
        "</main></body></html>"
    )


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def text(body, status=200, content_type="text/plain; charset=utf-8"):
    return Reply(body, status, content_type)


class Site(ThreadingHTTPServer):
    """`routes` maps a target, a path or "*" to HTML, a Reply, or a function of the Request."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, routes=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = dict(routes or {})
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.etags = True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, target="/"):
        return self.origin + target

    def targets(self):
        return [request.target for request in self.requests]

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that hang up are part of many tests."""

    def answer(self, request):
        keys = (request.target, request.target.partition("?")[0], "*")
        route = next((self.routes[key] for key in keys if key in self.routes), Reply("No", 404))
        reply = route(request) if callable(route) else route
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, sent, time.time())
        self.server.requests.append(request)
        reply = self.server.answer(request)
        status, body = reply.status, reply.body
        headers = {"Content-Type": reply.content_type}
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            if self.server.etags and status == 200:
                headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
                if self.headers.get("If-None-Match") == headers["ETag"]:
                    status, body = 304, b""
            headers["Content-Length"] = str(len(body))
            body = [body]
        else:
            headers["Connection"] = "close"
        request.status = status
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body if self.command != "HEAD" else ():
                self.wfile.write(chunk)

    do_HEAD = do_POST = do_GET

    def log_message(self, format, *args):
        pass
