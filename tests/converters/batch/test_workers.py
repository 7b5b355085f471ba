import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from cellrole_converters.batch import Failure, map_sources, workers
from tests.converters.batch.jobs import behave, sources_named, wait_until


def test_bad_files_fail_alone_and_order_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "ALLOWANCE", workers.Allowance(seconds=60, memory_bytes=200_000_000))
    sources = sources_named(tmp_path, "a", "refused", "faulty", "swells", "dies", "prints", "z")
    results = {source.name: result for source, result in map_sources(behave, sources, jobs=2)}
    assert list(results) == [source.name for source in sources]
    assert (results["a"], results["prints"], results["z"]) == ("A", "PRINTS", "Z")
    assert results["refused"] == Failure("the file is empty")
    assert "KeyError" in results["faulty"].cause
    assert "cell's text" not in results["faulty"].cause
    assert "limit of 0.2 GB" in results["swells"].cause
    assert "died" in results["dies"].cause


def test_a_file_that_hangs_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "ALLOWANCE", workers.ALLOWANCE._replace(seconds=3))
    results = [result for _, result in map_sources(behave, sources_named(tmp_path, "hangs", "z"), jobs=1)]
    assert results == [Failure("the file takes longer than the limit of 3 s"), "Z"]


def test_a_workers_standard_input_is_not_the_pipe_that_it_waits_on(tmp_path):
    """On Windows, importing NumPy would hang if it were."""
    results = map_sources(lambda _: os.fstat(0), sources_named(tmp_path, "a", "b"), jobs=1)
    assert [os.path.samestat(status, Path(os.devnull).stat()) for _, status in results] == [True, True]


def test_one_small_file_starts_no_process(tmp_path):
    assert [pid for _, pid in map_sources(lambda _: os.getpid(), sources_named(tmp_path, "a"))] == [os.getpid()]


def test_a_small_archive_that_unpacks_to_much_gets_a_worker(tmp_path):
    sources = sources_named(tmp_path, "a")
    with zipfile.ZipFile(sources[0].path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part", " " * 11_000_000)
    ((_, parent),) = map_sources(lambda _: os.getppid(), sources)
    assert parent == os.getpid()


def test_a_single_threaded_worker_keeps_its_work_runs_little_ahead_and_ends_with_the_batch(tmp_path):
    seen = []

    def work(source):
        seen.append(source.name)
        source.path.unlink()
        return os.getpid(), os.environ["OMP_NUM_THREADS"], len(seen)

    results = map_sources(work, sources_named(tmp_path, *map(str, range(40))), jobs=1)
    (_, (pid, threads, _)), (_, (_, _, calls)) = next(results), next(results)
    assert (threads, calls) == ("1", 2)
    wait_until(lambda: not (tmp_path / "4").exists())
    results.close()
    assert len(list(tmp_path.iterdir())) == 35
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent(tmp_path, ending):
    script = (
        "import pathlib, signal, sys; from cellrole_converters.batch import map_sources;"
        "from tests.converters.batch import jobs; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "list(map_sources(jobs.behave, jobs.sources_named(pathlib.Path(sys.argv[1]), 'hangs', 'z')))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], env=environment, stderr=subprocess.DEVNULL
    ) as parent:
        marker = tmp_path / "hangs"
        wait_until(lambda: marker.exists() and marker.read_text().isdigit())
        worker = psutil.Process(int(marker.read_text()))
        parent.send_signal(ending)
        parent.wait(30)

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_until(has_ended)
