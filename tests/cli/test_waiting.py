"""On Windows, Ctrl-C only sets a flag, which a main thread that waits for a thread or a process never sees."""

import _thread
import ast
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from cellrole_backend import cli
from cellrole_backend.cli.hosting import keep_running
from cellrole_converters.batch import map_sources
from cellrole_converters.sources import Source


@pytest.fixture
def ctrl_c_as_on_windows():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    (timer := threading.Timer(0.5, _thread.interrupt_main)).start()
    yield
    timer.cancel()
    signal.signal(signal.SIGINT, before)


def test_a_batch_stops_in_the_middle_of_a_file(tmp_path, ctrl_c_as_on_windows):
    def work(source):
        time.sleep(20)
        source.path.touch()

    others = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt):
        list(map_sources(work, [Source(tmp_path / name, name) for name in "ab"]))
    assert (list(tmp_path.iterdir()), set(psutil.Process().children()) - others) == ([], set())


def test_up_stops_while_label_studio_runs(ctrl_c_as_on_windows):
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(20)"]) as process:
        with pytest.raises(KeyboardInterrupt):
            keep_running(None, process)
        assert process.poll() is None
        process.kill()


def test_no_command_waits_without_a_time_limit():
    untimed = [
        f"{path.name}:{node.lineno}"
        for path in Path(cli.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and not (node.args or node.keywords)
        if getattr(node.func, "attr", "") in ("wait", "join", "result", "acquire", "communicate")
    ]
    assert untimed == []
