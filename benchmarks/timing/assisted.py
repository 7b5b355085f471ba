"""Time what Cellrole itself adds around an assistant and an agent, against a plain `extract` of the same files.

    python -m benchmarks.timing.assisted FOLDER [--files N]

The assistant is a server on loopback that agrees with the model at once, so nothing is trained.
"""

import argparse
import asyncio
import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters

from benchmarks.timing.rerun import cpu_time
from benchmarks.timing.rows import cost_of
from cellrole.reading import FileReading
from cellrole_backend.assistant.label_text import label_text
from cellrole_backend.assistant.sheet_text import sheet_text
from cellrole_converters.labels import Labels
from cellrole_converters.sources import find_sources
from tests.harness.assistant import assistant_server

_API = "import cellrole, sys; cellrole.extract(sys.argv[1], assistant=cellrole.Assistant('a', answers=sys.argv[2]))"


def agreeing_answers(folder: Path) -> dict[str, str]:
    return {
        sheet_text(sheet).text: label_text(Labels.of_cells(sheet, read.roles, read.role_set, read.boxes))
        for _, _, sheet, read in FileReading(folder, None, None, None, False, None, None)
    }


async def first_page_seconds(folder: Path) -> float:
    started = time.perf_counter()
    server = StdioServerParameters(command=sys.executable, args=["-m", "cellrole_backend", "mcp", str(folder)])
    async with Client(server) as client:
        await client.call_tool("list_tables", {})
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, metavar="N", help="take only the first")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        (files := (scratch := Path(name)) / "files").mkdir()
        for source in find_sources([options.folder])[: options.files]:
            shutil.copy(source.path, files)
        with assistant_server(agreeing_answers(files).__getitem__) as server:
            os.environ.update(server.environment)
            plain, assisted = (
                cpu_time(files, "-o", scratch / "plain"),
                (files, "-o", scratch / "out", "--assistant", "a"),
            )
            times = {"--assistant": cpu_time(*assisted)}
            calls = len(server.requests)
            times["the same again"] = cpu_time(*assisted)
            times["assistant= in Python"] = cost_of(sys.executable, "-c", _API, files, scratch / "answers.csv").cpu
        times["mcp, from its start to the first page"] = asyncio.run(first_page_seconds(files))
        times["show, one file"] = cost_of(sys.executable, "-m", "cellrole_backend", "show", min(files.iterdir())).cpu
    print(f"extract: {plain:.1f} s of CPU time; the assistant got {calls} calls")
    for name, seconds in times.items():
        print(f"{name}: {seconds:.1f} s, ratio {seconds / plain:.2f}")


if __name__ == "__main__":
    main()
