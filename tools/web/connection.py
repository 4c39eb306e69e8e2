"""A transport that connects only to addresses it has checked, and that another thread can cut off."""

import socket
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any

from requests import PreparedRequest
from requests.adapters import HTTPAdapter

from tools.web.addresses import Reach

CONNECT_SECONDS = 6
# Some VPNs answer every name with an address from here, and look the name up themselves.
VPN_STAND_IN_NETWORK = ip_network("198.18.0.0/15")


class AddressRefused(Exception):
    """A host has no address that the request may reach. It is no OSError, so that urllib3 passes it on as it is."""


class GuardedAdapter(HTTPAdapter):
    """The transport of one request, which connects only to allowed addresses.

    A name is resolved once, so the check and the connection see the same address.
    """

    def __init__(self, reach: Reach) -> None:
        super().__init__()
        self.reach = reach
        self.sockets: list[socket.socket] = []
        self.closed = False

    def get_connection_with_tls_context(
        self, request: PreparedRequest, verify: Any, proxies: Any = None, cert: Any = None
    ) -> Any:
        """requests' connection pool, changed to open its sockets through `connect`."""
        pool: Any = super().get_connection_with_tls_context(request, verify, proxies, cert)
        adapter = self

        class Connection(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                # A proxy comes from the user's environment, so it counts as configured.
                reach = Reach((self.host, self.port)) if proxies else adapter.reach
                return adapter.connect(self.host, self.port, reach)

        pool.ConnectionCls = Connection
        return pool

    def connect(self, host: str, port: int, reach: Reach) -> socket.socket:
        """A socket connected to the first of the host's allowed addresses that answers."""
        failure = OSError()
        for address in allowed_addresses(host, port, reach):
            try:
                connected = socket.create_connection((address, port), CONNECT_SECONDS)
            except OSError as error:
                failure = error
                continue
            # TLS takes the socket over; a duplicate still controls the same connection.
            self.sockets.append(connected.dup())
            if self.closed:
                self.close()
            return connected
        raise failure

    def close(self) -> None:
        """Shut every connection down, which also ends a read that another thread waits in."""
        self.closed = True
        for duplicate in self.sockets:
            with duplicate, suppress(OSError):
                duplicate.shutdown(socket.SHUT_RDWR)
        super().close()


def _resolve(host: str, port: int) -> list[str]:
    """The IP addresses of a host name."""
    return [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def allowed_addresses(host: str, port: int, reach: Reach) -> list[str]:
    """The host's IP addresses that `reach` allows. Raises AddressRefused if there are none."""
    found = _resolve(host, port)
    allowed = [address for address in found if reach.allows(host, port, address)]
    if not (allowed or reach.loopback_only) and host.rpartition(".")[2].isalpha():
        stand_ins = [address for address in found if ip_address(address) in VPN_STAND_IN_NETWORK]
        if stand_ins and any(ip_address(address) in VPN_STAND_IN_NETWORK for address in _resolve("example.com", port)):
            return stand_ins
    if not allowed:
        raise AddressRefused(host)
    return allowed
