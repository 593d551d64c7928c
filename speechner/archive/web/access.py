"""Who may use the server: the address that it listens on, the names that it answers to, and its token."""

import ipaddress
import re
import secrets
from dataclasses import dataclass, field

from speechner.errors import UsageError

MIN_TOKEN_LENGTH = 16
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::[0-9]{1,5})?")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name.lower() == "localhost" or bool((address := _address(name)) and address.is_loopback)


@dataclass(frozen=True)
class Access:
    """`host` is the address to listen on, and `names` are further names under which users reach it.

    Raises UsageError if it can be reached from another machine and has no token, or if the token is weak.
    """

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # A further name on loopback is that of a proxy, which opens the server to others just the same.
        public = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        example = f"such as SPEECHNER_TOKEN={secrets.token_urlsafe(18)}"
        if public and self.token is None:
            raise UsageError(
                f"other machines can reach {public[0] or 'that address'}, so it needs a token: "
                f"give --token, or set a variable {example}"
            )
        if self.token is not None and not re.fullmatch(rf"[\w.~-]{{{MIN_TOKEN_LENGTH},}}", self.token, re.A):
            raise UsageError(
                f"a token is at least {MIN_TOKEN_LENGTH} letters, digits or marks among -_.~, {example}"
            )

    def answers_to(self, host_header: str) -> bool:
        """Any port is accepted, since a tunnel or a container may change it."""
        if not (match := _HOST_HEADER.fullmatch(host_header.lower())):
            return False
        name = match["ipv6"] or match["name"]
        # Another site can point its own name at this machine, but it cannot be served from a bare address.
        is_own_address = not _is_loopback(self.host) and _address(name) is not None
        return is_own_address or name in map(str.lower, (*_LOOPBACK_NAMES, self.host, *self.names))

    def accepts(self, token: str) -> bool:
        """Whether this is the token, or none is needed."""
        return self.token is None or secrets.compare_digest(
            token.encode(errors="replace"), self.token.encode()
        )

    def link(self, port: int) -> str:
        """The address to open in a browser."""
        is_wildcard = (address := _address(self.host)) is not None and address.is_unspecified
        name = next(iter(self.names), "localhost") if is_wildcard else self.host
        name = f"[{name}]" if ":" in name else name
        return f"http://{name}:{port}/" + (f"?token={self.token}" if self.token else "")
