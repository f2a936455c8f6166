"""Who may call the server: under which host names, and with which token."""

import hmac
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from toikake.core.errors import CallError
from toikake.server.limits import HOST, TOKEN_VARIABLE


@dataclass(frozen=True)
class Access:
    host: str = HOST  # the address to listen on
    names: tuple[str, ...] = ()  # further names under which clients reach it
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not self.token and not _is_loopback(self.host):
            raise CallError(
                f"other machines can reach {self.host or 'every address'}, so it needs a token; "
                f"set {TOKEN_VARIABLE} to a long random text"
            )
        if self.token and not all("!" <= character <= "~" for character in self.token):
            raise CallError("the token goes in a header, so it must be ASCII with no space")

    def knows(self, header: str) -> bool:
        """Whether a Host header names this server.

        Any site can point its own name here, and then read the answers through a visitor's
        browser. It cannot do that with an address.
        """
        name = _host_name(header)
        if name and name in map(_host_name, (self.host, *self.names)):
            return True
        return _is_loopback(name) or (bool(_address(name)) and not _is_loopback(self.host))

    def admits(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return not self.token or (
            scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self.token.encode())
        )


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
