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
from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.samples import generate_samples


@contextmanager
def serving(listener: socket.socket, context: Context) -> Iterator[Models]:
    _warm_up(context)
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


def _warm_up(context: Context) -> None:
    """The paper preset loads scikit-learn as it first trains, which the first submit should not pay for."""
    (sample,), cycle = generate_samples(1, seed=0), context.cycle(DEFAULT_ROLES)
    cycle.teach(0, cycle.lesson(sample.sheet, paint(sample.sheet, sample.ranges, DEFAULT_ROLES)))
    cycle.retrain()
