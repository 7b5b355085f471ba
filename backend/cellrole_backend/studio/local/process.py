"""Label Studio as a child process."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx

import cellrole_converters
from cellrole_backend.plugin import entry
from cellrole_backend.studio.local.install import label_studio_python
from cellrole_backend.studio.local.ports import listen
from cellrole_converters.errors import CellroleError

LOOPBACK = "127.0.0.1"
START_SECONDS = 900
START_MARK = "--- Starting Label Studio ---\n"  # in the log
_LAST_LOG_LINES = 8  # an error further up is not what ended the process

# Label Studio's own list of addresses that it never calls, less the loopback range where the backend listens.
BANNED_SUBNETS = (
    "0.0.0.0/8,10.0.0.0/8,100.64.0.0/10,169.254.0.0/16,172.16.0.0/12,192.0.0.0/24,192.0.2.0/24,192.88.99.0/24,"
    "192.168.0.0/16,198.18.0.0/15,198.51.100.0/24,203.0.113.0/24,224.0.0.0/4,240.0.0.0/4,::/128,::1/128,"
    "::ffff:0:0/96,::ffff:0:0:0/96,64:ff9b::/96,64:ff9b:1::/48,100::/64,2001::/32,2001:20::/28,2001:db8::/32,"
    "2002::/16,fc00::/7,fe80::/10,ff00::/8"
)
PRIVATE_SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "USE_DEFAULT_BANNED_SUBNETS": "false",
}


@dataclass(frozen=True)
class LocalStudio:
    """The settings of a Label Studio on this machine, and the process that runs it."""

    folder: Path
    port: int
    username: str
    password: str
    host: str = LOOPBACK
    database: str | None = None  # a PostgreSQL URL; otherwise SQLite in `folder`
    public_url: str | None = None  # where browsers reach it, if that is through a proxy
    _processes: ExitStack = field(default_factory=ExitStack, init=False, repr=False, compare=False)

    @property
    def url(self) -> str:
        """The address at which this machine reaches it."""
        return f"http://{LOOPBACK if self.host == '0.0.0.0' else self.host}:{self.port}"

    @property
    def log_file(self) -> Path:
        """The file that takes its output."""
        return self.folder / "server.log"

    def check_port(self) -> None:
        """Refuse a port that is in use, since Label Studio would move to another without a word."""
        for host in {self.host, LOOPBACK}:
            listen(host, self.port).close()

    @contextmanager
    def running(self) -> Iterator[subprocess.Popen[bytes]]:
        """Label Studio answers inside this block, and has ended after it."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.log_file.exists():
            self.log_file.replace(self.log_file.with_suffix(".previous.log"))
        with self._processes:
            yield self._start()

    def restart(self) -> subprocess.Popen[bytes]:
        """Replace the process inside a `running` block. The log goes on."""
        self._processes.close()
        self.check_port()
        return self._start()

    def why_stopped(self, process: subprocess.Popen[bytes]) -> str:
        """Explain in one line why the process ended, and name its log."""
        return f"Label Studio stopped ({self._cause(process.poll())}). Its log is {self.log_file}"

    def _cause(self, status: int | None) -> str:
        if status is None:
            return f"it did not answer within {START_SECONDS // 60} minutes"
        if status < 0:
            hint = ", as when the machine runs out of memory" if -status == signal.SIGKILL else ""
            return f"ended by signal {-status}, {signal.strsignal(-status)}{hint}"
        lines = self.log_file.read_text("utf-8", "replace").rpartition(START_MARK)[2].strip().splitlines()
        return next(
            (line.strip() for line in reversed(lines[-_LAST_LOG_LINES:]) if "Error: " in line), f"exit status {status}"
        )

    def _start(self) -> subprocess.Popen[bytes]:
        environment = self._environment() | {entry.EXIT_WITH_PARENT: "1"}
        options = ["start", "--no-browser", "--internal-host", self.host, "--port", str(self.port)]
        command = [str(label_studio_python()), "-I", "-u", entry.__file__, *options]
        with self.log_file.open("ab", buffering=0) as log:
            log.write(START_MARK.encode())
            process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdin=subprocess.PIPE, stdout=log, stderr=log,
                start_new_session=True,  # Ctrl-C reaches us first, so the backend stops before Label Studio
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
            )  # fmt: skip
        self._processes.enter_context(process)
        self._processes.callback(process.terminate)
        self._wait_until_ready(process)
        return process

    def _wait_until_ready(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS
        with httpx.Client(trust_env=False, timeout=60) as client:
            while process.poll() is None and time.monotonic() < deadline:
                try:
                    client.get(f"{self.url}/health").raise_for_status()
                    return
                except httpx.HTTPError:
                    time.sleep(0.2)
        raise CellroleError(self.why_stopped(process))

    def _environment(self) -> dict[str, str]:
        settings = PRIVATE_SETTINGS | {
            "BASE_DATA_DIR": str(self.folder.resolve()),
            "USERNAME": self.username,
            "PASSWORD": self.password,
            "HOST": "",
            "ML_TIMEOUT_HEALTH": "5",  # seconds; it hides the pre-labels when a busy backend misses its usual 1
            "DEBUG": "false",
            "ALLOWED_HOSTS": f"localhost,{LOOPBACK}" if self.host == LOOPBACK else "*",
            "USER_ADDITIONAL_BANNED_SUBNETS": BANNED_SUBNETS,
            "DJANGO_DB": "postgresql" if self.database else "sqlite",
        }
        # The prefixed names win over any that the user's shell holds for other programs.
        prefixed = {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
        direct = {"NO_PROXY": LOOPBACK, "no_proxy": LOOPBACK}
        database = postgres_settings(self.database) if self.database else {}
        own = {entry.PUBLIC_URL: self.public_url or "", entry.CONVERTERS: cellrole_converters.__path__[0]}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}  # no keys
        return {**inherited, **prefixed, **direct, **database, **own}


def postgres_settings(url: str) -> dict[str, str]:
    """Turn a database's URL into the environment variables that Label Studio reads."""
    parts = urlsplit(url)
    try:
        port = parts.port or 5432
    except ValueError:
        port = None
    if parts.scheme not in ("postgres", "postgresql") or not (port and parts.hostname and parts.path.strip("/")):
        raise CellroleError("give the database as postgresql://USER:PASSWORD@HOST:PORT/NAME, or as `sqlite`")
    fields = {
        "USER": unquote(parts.username or "postgres"),
        "PASSWORD": unquote(parts.password or ""),
        "HOST": parts.hostname,
        "PORT": str(port),
        "NAME": unquote(parts.path.strip("/")),
    }
    settings = {f"LABEL_STUDIO_POSTGRE_{name}": value for name, value in fields.items()}
    return settings | {entry.DATABASE_PARAMETERS: parts.query}
