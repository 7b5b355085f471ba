import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client

from cellrole_converters.batch import Failure, cluster, map_sources
from cellrole_converters.errors import CellroleError
from tests.api.reports import write_examples
from tests.cli.test_extract import extract
from tests.converters.batch.jobs import behave, sources_named, wait_until

WORKER = """
import asyncio, sys, distributed
async def main():
    async with distributed.Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()
asyncio.run(main())
"""


@pytest.fixture
def running(tmp_path):
    """A scheduler's address, and its two worker processes by id."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)}
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen([sys.executable, *arguments], env=environment, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        card = tmp_path / "scheduler.json"
        options = ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start("-m", "distributed.cli.dask_scheduler", *options, "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = [start("-c", WORKER, address) for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, {worker.pid: worker for worker in workers}


def test_a_batch_outlives_a_killed_worker_and_needs_no_shared_disk(tmp_path, running, monkeypatch):
    address, workers = running

    def work(source):
        time.sleep(0.05)
        return behave(source), source.path.parent, os.getppid()

    names = [f"file{number}" for number in range(30)]
    results = []
    for _, result in map_sources(work, sources_named(tmp_path, *names, "dies", "refused"), scheduler=address):
        results.append(result)
        if len(results) == 5:
            workers.pop(result[2]).kill()

    contents, folders, parents = zip(*results[:30], strict=True)
    assert list(contents) == [name.upper() for name in names]
    assert tmp_path not in folders
    assert parents[-1] in workers
    assert "died" in results[30].cause
    assert results[31] == Failure("the file is empty")

    workers.popitem()[1].kill()
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 1)
    with pytest.raises(CellroleError, match="no workers"):
        list(map_sources(work, sources_named(tmp_path, "a"), scheduler=address))


def test_an_unreachable_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(CellroleError, match=f"cannot reach a Dask scheduler at {address}"):
            list(map_sources(behave, sources_named(tmp_path, "a"), scheduler=address))


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CellroleError, match=r"cellrole\[dask\]"):
        list(map_sources(behave, sources_named(tmp_path, "a"), scheduler="tcp://127.0.0.1:0"))


def test_a_data_set_is_made_on_a_cluster_and_then_from_the_kept_results(tmp_path, running):
    write_examples(tmp_path)
    (tmp_path / "example.csv").write_text("month,town,units\n2026-01,Oslo,12\n")
    for _ in range(2):
        run = extract(tmp_path, "reports", "--like", "example.csv", "-o", "out", "--scheduler", running[0])
        assert "Wrote 12 rows from 3 tables" in run.stderr
    assert "not read again: 3 files" in run.stderr
