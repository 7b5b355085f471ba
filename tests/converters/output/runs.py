"""Runs that write output, and child processes in which something happens at a chosen step."""

import os
import signal
import sys
import traceback
from itertools import count

from cellrole_converters.output import staged_folder

_CHANGES = {"os.rename", "os.mkdir", "os.remove", "os.rmdir", "fcntl.flock"}
INTERRUPTED = 130


def fill(folder, files, inputs=(), **options):
    with staged_folder(folder, inputs, **options) as staged:
        put(staged, files)


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text() for name in names if "/." not in f"/{name}"}


def litter(folder):
    return [path.name for path in folder.rglob(".*") if path.name != ".cellrole-output.json"]


def start(run, act=None, step=None):
    """Fork a child that calls `act` just before its change number `step` to the file system, and give its id."""
    if child := os.fork():
        return child
    steps = count()

    def hook(event, arguments):
        is_change = event in _CHANGES or (event == "open" and arguments[2] & os.O_CREAT)
        if is_change and next(steps) == step:
            act()

    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.addaudithook(hook)
        run()
        os._exit(0)
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)
    finally:
        traceback.print_exc()
        os._exit(1)


def wait(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def is_stopped(run, number, step):
    """Tell whether the run had that many steps, and so got the signal."""
    status = wait(start(run, lambda: signal.raise_signal(number), step))
    assert status in (0, INTERRUPTED if number == signal.SIGINT else -number)
    return status != 0
