"""Listening sockets, and this machine's address."""

import errno
import socket

from cellrole_converters.errors import CellroleError


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket. Port 0 takes any free one."""
    try:
        listener = socket.create_server((host, port), backlog=256)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CellroleError(f"port {port} is in use: stop what runs there, or pick another with --port") from None
        raise CellroleError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_towards(host: str) -> str:
    """Give this machine's IPv4 address on the way to `host`. Raise OSError if there is no way."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((host, 1))  # this only picks a route; nothing is sent, so any port will do
        return str(probe.getsockname()[0])
