"""Starts Label Studio. Run as a script by Label Studio's own interpreter, so it imports nothing of Cellrole."""

import gc
import os
import sys
import threading
from pathlib import Path
from types import ModuleType

# Inside Label Studio this folder is a package of this name, so its modules import each other relatively.
PACKAGE = "cellrole_local"

# Each is named from this folder, as in "module.Class". They run in this order, after Label Studio's own.
MIDDLEWARE: list[str] = []


def make_folder_importable() -> None:
    """Under its own name alone: on the search path, its modules could hide those of Label Studio."""
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(Path(__file__).parent)]


def exit_with_parent() -> None:
    sys.stdin.read()  # returns when the parent's end of the pipe closes, even if the parent was killed
    os._exit(0)


def main() -> None:
    threading.Thread(target=exit_with_parent, daemon=True).start()
    gc.set_threshold(50_000)  # by default, sweeping its large heap slows the start and stalls a request now and then

    from label_studio import server

    sys.path.insert(0, server.LS_PATH)
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"

    from django.conf import settings
    from django.core.servers import basehttp

    make_folder_importable()
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, *(f"{PACKAGE}.{name}" for name in MIDDLEWARE)]

    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("sqlite3"):
        # By default a submit that meets a write to the queue fails with "database is locked". Make it wait.
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL",
        }
    else:
        # By default each request opens a connection of its own, which takes longer than most of them.
        database["OPTIONS"] = {"pool": {"min_size": 4, "max_size": 40}, "options": "-c jit=off"}
        database["CONN_HEALTH_CHECKS"] = True
    # Otherwise each reply on a kept-alive connection stalls for 40 ms.
    basehttp.WSGIRequestHandler.disable_nagle_algorithm = True
    basehttp.WSGIServer.request_queue_size = 128
    server.main()


if __name__ == "__main__":
    main()
