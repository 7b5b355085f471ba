"""Work that behaves as its file's name says."""

import os
import signal
import time

from cellrole_converters.errors import CellroleError
from cellrole_converters.sources import Source


def sources_named(folder, *names):
    for name in names:
        (folder / name).write_text(name.upper())
    return [Source(folder / name, name) for name in names]


def behave(source):
    match source.name:
        case "refused":
            raise CellroleError("the file is empty")
        case "faulty":
            raise KeyError("a cell's text")
        case "hangs":
            source.path.write_text(str(os.getpid()))
            time.sleep(600)
        case "swells":
            ballast = b"x" * 300_000_000
            time.sleep(len(ballast))
        case "dies":
            os.kill(os.getpid(), signal.SIGKILL)
        case "prints":
            print("noise", flush=True)
    return source.path.read_text()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
