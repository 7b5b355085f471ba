"""The `cellrole` command and PostgreSQL, as processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

CELLROLE = [sys.executable, "-m", "cellrole_backend"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.1)
    return value


def environment(settings=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("CELLROLE", "LABEL_STUDIO"))}
    return inherited | (settings or {})


def cellrole(*arguments, status=0, settings=None, **options):
    command = [*CELLROLE, *map(str, arguments)]
    done = subprocess.run(command, env=environment(settings), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stderr
    return done


class Running:
    """A command that runs until it is stopped, with its output in a file."""

    def __init__(self, command, log, settings=None, **options):
        self.log = log
        with log.open("ab") as file:
            self._start = file.tell()
            self.process = subprocess.Popen(
                list(map(str, command)), env=environment(settings), stdout=file, stderr=file, **options
            )

    @property
    def output(self):
        return self.log.read_bytes()[self._start :].decode()

    def wait_for(self, text, seconds=600):
        wait_until(lambda: text in self.output or self.process.poll() is not None, seconds)
        assert text in self.output, self.output
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def postgres_programs():
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    PASSWORD = "p@ss/word"

    def __init__(self, folder, port):
        self.port, self._folder = port, folder

    def run(self, program, *arguments):
        user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        command = [postgres_programs() / program, *map(str, arguments)]
        settings = os.environ | {"PGPASSWORD": self.PASSWORD}
        subprocess.run(command, user=user, cwd=self._folder, env=settings, check=True, stdout=subprocess.DEVNULL)

    def new_database(self, name):
        self.run("createdb", "-h", "127.0.0.1", "-p", self.port, "-U", "cellrole", name)
        return f"postgresql://cellrole:p%40ss%2Fword@127.0.0.1:{self.port}/{name}"


@contextmanager
def postgres(port=None):
    with tempfile.TemporaryDirectory() as name:
        folder, server = Path(name), Postgres(name, port or free_port())
        (folder / "password").write_text(server.PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        server.run("initdb", "-D", "data", "-U", "cellrole", "-A", "md5", "--pwfile=password", "-E", "UTF8", "-N")
        options = f"-p {server.port} -h 127.0.0.1 -k {folder} -c fsync=off"
        server.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)
        try:
            yield server
        finally:
            server.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
