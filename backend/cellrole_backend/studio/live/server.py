"""Serves the backend from a thread."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from threadpoolctl import threadpool_limits

from cellrole_backend.studio.live.loop import Context
from cellrole_backend.studio.live.model import Models
from cellrole_backend.studio.live.routes import create_app


@contextmanager
def serving(listener: socket.socket, context: Context) -> Iterator[Models]:
    """Answer Label Studio on this socket inside the block, and end every project's loop after it."""
    models = Models(context)
    server = uvicorn.Server(uvicorn.Config(create_app(models), log_level="warning", timeout_graceful_shutdown=2))
    thread = threading.Thread(target=server.run, args=([listener],), name="backend", daemon=True)
    thread.start()
    try:
        with threadpool_limits(1):  # idle BLAS threads spin, and take the core that Label Studio needs
            yield models
    finally:
        server.should_exit = True
        models.stop()
        thread.join(5)
