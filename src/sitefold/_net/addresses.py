"""The address guard: which addresses belong to the public internet."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from sitefold._model.errors import AddressError
from sitefold._model.reasons import Reason
from sitefold._model.urls import origin_of

# IANA's special-purpose blocks. `ipaddress.is_global` passes several, and differs by release.
_SPECIAL = tuple(
    map(
        ip_network,
        (
            *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
            *("172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16"),
            *("198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/4", "240.0.0.0/4"),
            *("2001::/23", "2001:db8::/32", "3fff::/20"),
        ),
    )
)
_GLOBAL_UNICAST = ip_network("2000::/3")
_ENDS_IN_IPV4 = tuple(
    map(ip_network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96"))
)
_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".home.arpa", ".lan")


class PrivateAddress(OSError):
    """An OSError, so that a host's other addresses are still tried."""


def is_public(text: str) -> bool:
    address = _unwrapped(ip_address(text.partition("%")[0]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return not any(address in block for block in _SPECIAL)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address embedded in one such as ::ffff:10.0.0.1, or else the address itself."""
    if isinstance(address, IPv4Address):
        return address
    if any(address in block for block in _ENDS_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address


def public_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """Check the very address being connected to, which defeats DNS rebinding."""
    family, kind, protocol, _, address = address_info
    if not is_public(address[0]):
        raise PrivateAddress("private address")
    return socket.socket(family, kind, protocol)


async def require_public_host(url: str) -> list[str]:
    """Check a host that another program, such as a proxy, connects to. Returns its addresses."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        addresses = [str(ip_address(host))]
    except ValueError:
        if "." not in host or host.endswith(_LOCAL_SUFFIXES):
            raise refusal(url) from None
        addresses = await _resolve(host)
    if not all(map(is_public, addresses)):
        raise refusal(url)
    return addresses


async def _resolve(host: str) -> list[str]:
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (socket.gaierror, UnicodeError):
        # Behind a company's proxy, outside names often resolve only there.
        return []
    return [str(answer[4][0]) for answer in answers]


def refusal(url: str) -> AddressError:
    return AddressError(
        f"{origin_of(url)} is a private or loopback address. Only an origin that you name may be "
        "one: with --allow-private for one page, and as a start URL or --source-url for a site.",
        Reason.PRIVATE_ADDRESS,
        url,
    )
