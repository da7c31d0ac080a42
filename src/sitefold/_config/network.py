"""The proxies and certificate authorities that the environment names, for sites and models."""

import re
import ssl
import sys
from collections.abc import Mapping
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from sitefold._model.work import Notify

PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")

_HOST_AND_PORT = re.compile(r"(?:\[(?P<literal>.*)\]|(?P<name>[^:]*)):(?P<port>\d+)")


class Proxy(NamedTuple):
    url: str
    source: str
    """The flag or variable that names it."""


def proxy_for(url: str, variables: Mapping[str, str]) -> Proxy | None:
    scheme = url.partition(":")[0].upper()
    name = next((name for name in (f"{scheme}_PROXY", "ALL_PROXY") if name in variables), None)
    if name is None:
        return None
    address = urlsplit(url)
    host = (address.hostname or "").rstrip(".")
    port = address.port or (443 if scheme == "HTTPS" else 80)
    exceptions = variables.get("NO_PROXY", "").lower().replace(",", " ").split()
    if any(_covers(exception, host, port) for exception in exceptions):
        return None
    proxy = variables[name]
    return Proxy(proxy if "://" in proxy else f"http://{proxy}", name)


def _covers(exception: str, host: str, port: int) -> bool:
    """An entry of NO_PROXY is "*", a domain, an address or a network, and may have a port."""
    if parts := _HOST_AND_PORT.fullmatch(exception):
        return int(parts["port"]) == port and _covers(
            parts["literal"] or parts["name"] or "", host, port
        )
    try:
        return ip_address(host) in ip_network(exception.strip("[]"), strict=False)
    except ValueError:
        return exception == "*" or f".{host}".endswith(f".{exception.strip('*.')}")


def tls_context(variables: Mapping[str, str], notify: Notify) -> ssl.SSLContext:
    """Trusts the system's authorities, and those that the variables add."""
    context = _system_context()
    named = {variables[name]: name for name in AUTHORITY_VARIABLES if name in variables}
    for typed, name in named.items():
        path = Path(typed).expanduser()
        try:
            if path.is_dir():
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cadata=_certificates(path.read_bytes()))
        except (OSError, ValueError) as error:
            # It may be left over from another program, and most sites do not need it.
            is_bad = isinstance(error, ssl.SSLError | ValueError)
            cause = "it holds no certificate" if is_bad else getattr(error, "strerror", error)
            notify(f"{name} names {path}, which is not used: {cause}.")
    return context


def _certificates(content: bytes) -> str | bytes:
    """PEM as text, and otherwise DER, which is what Windows exports."""
    return content.decode("ascii", "ignore") if b"-----BEGIN" in content else content


def _system_context() -> ssl.SSLContext:
    # On Linux truststore only finds OpenSSL's files, and reads them again for each connection.
    if sys.platform == "linux" and ssl.get_default_verify_paths().cafile:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()
        return context
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
