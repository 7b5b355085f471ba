"""Time `extract` after three new files, beside its first run into the folder. Check that a fresh run gives the same.

    python -m benchmarks.timing.rerun FOLDER --like example.csv

All options after the folder go to `extract`. The times are those of the command and its workers.
"""

import shutil
import sys
from filecmp import cmp
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing.rows import cost_of
from cellrole_converters.manifest import files_in

_NEW_FILES = 3


def cpu_time(*arguments: object) -> float:
    """Run `extract`, and give its CPU time."""
    return cost_of(sys.executable, "-m", "cellrole_backend", "extract", *arguments).cpu


def main() -> None:
    """Print both times, their ratio, and the files that differ from a fresh run's."""
    folder, *options = sys.argv[1:]
    with TemporaryDirectory() as scratch:
        files, output, fresh = (Path(scratch, name) for name in ("files", "output", "fresh"))
        names = sorted(files_in(Path(folder)))
        new = names[len(names) // 2 :][:_NEW_FILES]
        shutil.copytree(folder, files)
        for name in new:
            (files / name).unlink()
        first = cpu_time(files, "-o", output, *options)
        shutil.copytree(folder, files, dirs_exist_ok=True)
        later = cpu_time(files, "-o", output, *options)
        cpu_time(files, "-o", fresh, *options)
        both = set(files_in(output)) & set(files_in(fresh))
        same = {name for name in both if cmp(output / name, fresh / name, shallow=False)}
        differing = sorted({*files_in(output), *files_in(fresh)} - same)
        print(f"first {first:.1f} s, later {later:.1f} s, ratio {later / first:.2f}; differing files: {differing}")


if __name__ == "__main__":
    main()
