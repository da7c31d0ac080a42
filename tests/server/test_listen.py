import pytest

from sitefold._cli.app import run
from sitefold._model.errors import UsageError
from sitefold._server.listen import Listener


@pytest.mark.parametrize(
    "host", ["0.0.0.0", "::", "192.0.2.1", "example.com", "localhost.test", ""]
)
def test_only_loopback_needs_no_token(host):
    with pytest.raises(UsageError, match="API_TOKEN"):
        Listener(host=host, port=8000)
    assert not Listener(host=host, port=8000, token="secret").is_local


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1", "LocalHost"])
def test_loopback(host):
    assert Listener(host=host, port=8000).is_local


@pytest.mark.parametrize(
    ("header", "answered"),
    [
        ("localhost:8000", True),
        ("127.0.0.1", True),
        ("[::1]:8000", True),
        ("Tools.Example:443", True),
        ("other.example", False),
        ("localhost.other.example", False),
        ("127.0.0.1.other.example:8000", False),
        ("other.example@localhost", False),
        ("", False),
    ],
)
def test_host_headers(header, answered):
    listener = Listener(host="127.0.0.1", port=8000, allowed_hosts=("tools.example",))
    assert listener.answers_to(header) is answered


@pytest.mark.parametrize(
    ("header", "accepted"),
    [
        ("Bearer secret", True),
        ("bearer secret", True),
        ("Basic secret", False),
        ("Bearer é", False),
        ("", False),
    ],
)
def test_authorization_headers(header, accepted):
    assert Listener(host="::1", port=8000, token="secret").accepts(header) is accepted


@pytest.mark.parametrize("command", ["api", "mcp"])
def test_a_server_refuses_to_leave_loopback_without_a_token(command, capsys, monkeypatch):
    monkeypatch.delenv("API_TOKEN", raising=False)
    assert run([command, "--host", "192.0.2.1"]) == 2
    assert "API_TOKEN" in capsys.readouterr().err


def test_a_port_in_use_is_named(serve, capsys):
    port = serve().server_port
    assert run(["api", "--host", "127.0.0.1", "--port", str(port)]) == 1
    assert f"port {port}" in capsys.readouterr().err
