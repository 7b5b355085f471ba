"""A network of a test's own, with nothing in it but loopback, and with host names of its own. Needs Linux and root."""

import ctypes
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.harness.needs import need

CLONE_NEWNS, CLONE_NEWNET = 0x00020000, 0x40000000


def in_private_network(story, names, hidden=()):
    """Run `story` where every port is free, `names` mean 127.0.0.1, and the folders `hidden` are empty.

    Namespaces belong to a thread and to what it starts, so the rest of the test run is not affected.
    """
    need(sys.platform == "linux" and shutil.which("ip"), "Linux with iproute2")

    def enter_and_run(hosts):
        need(ctypes.CDLL(None).unshare(CLONE_NEWNS | CLONE_NEWNET) == 0, "the right to make namespaces")
        for command in (
            ["mount", "--make-rprivate", "/"],
            ["mount", "--bind", hosts, "/etc/hosts"],
            *(["mount", "--types", "tmpfs", "none", folder] for folder in hidden),
            ["ip", "link", "set", "lo", "up"],
        ):
            subprocess.run(command, check=True)
        return story()

    with NamedTemporaryFile("w") as hosts, ThreadPoolExecutor(1) as thread:
        print("127.0.0.1 localhost", *names, file=hosts, flush=True)
        Path(hosts.name).chmod(0o644)
        return thread.submit(enter_and_run, hosts.name).result()
