"""Starts Label Studio with our mends, for `up` and for Compose. It takes the arguments of `label-studio`.

Label Studio's own interpreter runs this as a script, so it imports nothing of Cellrole but its neighbours.
"""

import gc
import os
import pkgutil
import sys
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

# Inside Label Studio this folder is a package of this name, so its modules import each other relatively.
PACKAGE = "cellrole_plugin"

# Environment variables.
PUBLIC_URL = "CELLROLE_PUBLIC_URL"
CONVERTERS = "CELLROLE_CONVERTERS"  # the folder of `cellrole_converters`, with which the screen reads tasks
DATABASE_PARAMETERS = "CELLROLE_DATABASE_PARAMETERS"  # the query of a PostgreSQL URL
EXIT_WITH_PARENT = "CELLROLE_EXIT_WITH_PARENT"  # standard input is then a pipe that the parent holds open

# Names that Cellrole's commands share with the patches.
QUEUE_TAB = "Queue (view)"
GIVEN_TIMES = "cellrole_times"  # a key of a restored annotation: when it was made, and when last updated

# The modules with a `mend`.
PATCHES = ("accounts", "configs", "counts", "history", "locks", "proxy", "routes", "times", "uploads")

LOCK_SECONDS = 30 * 60  # a sheet returns to the queue this long after the last work on it


def make_importable(name: str, folder: Path) -> None:
    """Make a folder importable under this name alone. On the search path, it could hide Label Studio's modules."""
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = [str(folder)]


def exit_with_parent() -> None:
    """End this process when the parent's end of standard input closes."""
    # On Windows, loading NumPy inspects standard input, and hangs while a thread reads from it (numpy#24290).
    # So the pipe moves to a descriptor that nothing else knows.
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)  # returns when the parent's end closes, even if the parent was killed
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def tune_database(database: dict[str, Any]) -> None:
    """Change Django's settings of the database, so that writes wait their turn and connections are reused."""
    if database["ENGINE"].endswith("sqlite3"):
        # By default a submit that meets a write to the queue fails with "database is locked". Make it wait.
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL",
        }
        return
    from psycopg import connect, conninfo

    # libpq reads the parameters itself, since several have no environment variable, and it refuses unknown ones.
    given = database["OPTIONS"] = conninfo.conninfo_to_dict(f"postgresql://?{os.environ.get(DATABASE_PARAMETERS, '')}")
    login = {name: given.get(name) or database[name.upper()] or None for name in ("user", "password", "host", "port")}
    database |= {name.upper(): value for name, value in login.items()}
    given["options"] = f"-c jit=off {given.get('options', os.environ.get('PGOPTIONS', ''))}"  # the last one counts
    connect(**{"dbname": database["NAME"]} | given | login).close()  # the pool would hide a failure's cause
    with suppress(ImportError):  # Label Studio's Docker image may have no pool
        from psycopg_pool import ConnectionPool  # noqa: F401

        # By default each request opens a connection of its own, which takes longer than most of them.
        database["OPTIONS"]["pool"] = {"min_size": 4, "max_size": 40}
        database["CONN_HEALTH_CHECKS"] = True


def check_start() -> None:
    """Check what `main` relies on. The other patches, and their checks, would otherwise never run."""
    checks = import_module(f"{PACKAGE}.checks")
    checks.require_code("label_studio.server:main", "_apply_database_migrations()", "_app_run(")
    checks.require_code("label_studio.server:_setup_env", f"'{os.environ['DJANGO_SETTINGS_MODULE']}'")
    checks.require_code("label_studio.server:_app_run", "'runserver', '--noreload'")  # one process, with threads
    checks.require_code("django.db.backends.sqlite3.base:DatabaseWrapper", '"transaction_mode"', '"init_command"')
    checks.require_code("django.core.servers.basehttp:run", "WSGIServer", "WSGIRequestHandler")


def apply_patch(name: str) -> None:
    """Check one of `PATCHES` against this Label Studio, and apply it."""
    with import_module(f"{PACKAGE}.checks").patching(name):
        import_module(f"{PACKAGE}.{name}").mend()


def mend_after_migrations(server: Any) -> None:
    """Apply the mends that need the tables, before the owner's account is made."""
    migrate = server._apply_database_migrations

    def migrate_and_mend() -> None:
        migrate()
        for name in PATCHES:
            apply_patch(name)

    server._apply_database_migrations = migrate_and_mend


def main() -> None:
    """Apply the mends, and run Label Studio's own command."""
    if os.environ.get(EXIT_WITH_PARENT):
        exit_with_parent()
    gc.set_threshold(50_000)  # by default, sweeping its large heap slows the start and stalls a request now and then
    vars(pkgutil).setdefault("find_loader", find_spec)  # gone in Python 3.14; django-environ 0.10 probes with it
    os.environ.setdefault("TASK_LOCK_TTL", str(LOCK_SECONDS))

    make_importable(PACKAGE, Path(__file__).parent)
    make_importable("cellrole_converters", Path(os.environ[CONVERTERS]))
    with import_module(f"{PACKAGE}.checks").patching("entry"):
        from django.conf import settings
        from django.core.servers import basehttp
        from label_studio import server

        sys.path.insert(0, server.LS_PATH)
        os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
        settings.MIDDLEWARE = [*settings.MIDDLEWARE, f"{PACKAGE}.screen.middleware.Screen"]
        tune_database(settings.DATABASES["default"])
        check_start()
        mend_after_migrations(server)
        # Otherwise each reply on a kept-alive connection stalls for 40 ms.
        basehttp.WSGIRequestHandler.disable_nagle_algorithm = True
        basehttp.WSGIServer.request_queue_size = 128
    server.main()


if __name__ == "__main__":
    main()
