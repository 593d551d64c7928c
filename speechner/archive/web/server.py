"""Listening on an address, and running the app there until it is stopped."""

import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from speechner.errors import SpeechnerError

# A player keeps its connection open, and would otherwise hold up the exit.
_CLOSING_SECONDS = 2


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one. Raises `SpeechnerError` if the address cannot be had."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise SpeechnerError(f"cannot listen on {host}, port {port}: {reason}; try another --port") from error


def server_for(app: ASGIApp) -> uvicorn.Server:
    """Requests are not logged, since an address may hold the token or the name that was sought."""
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_CLOSING_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C, which is the usual way to stop and so no error."""
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])
