"""Label Studio holds shared libraries back, so it gets an environment of its own, shared by all home folders."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from cellrole_converters.errors import CellroleError

LABEL_STUDIO_VERSION = "1.23.2"

# Label Studio's OpenCV asks for a NumPy below 2.3, which has no wheels for Python 3.14.
NUMPY_FROM_PYTHON_3_14 = "numpy>=2.3.2,<2.5"
# These are pure Python and have no wheels. Of all others, the newest version that has one for this machine is taken.
WITHOUT_WHEELS = ("attr", "django-ranged-fileresponse", "drf-flex-fields", "drf-generators", "ordered-set")

log = logging.getLogger(__name__)


def label_studio_python() -> Path:
    """The interpreter that has Label Studio, installed on first use."""
    name = f"label-studio-{LABEL_STUDIO_VERSION}-python{sys.version_info.major}.{sys.version_info.minor}"
    folder = user_cache_path("cellrole", ensure_exists=True) / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    finished = folder / "installed"
    with FileLock(folder.with_name(f"{name}.lock")):
        if not (finished.exists() and python.exists()):
            log.info("Installing Label Studio %s in %s (once; about 750 MB)", LABEL_STUDIO_VERSION, folder)
            _uv("venv", "--clear", "--python", sys.executable, folder)
            _uv("pip", "install", "--python", python, *install_options(folder, sys.version_info[:2]))
            finished.touch()
    return python


def install_options(folder: Path, python_version: tuple[int, int]) -> list[str | Path]:
    """Tell uv what to install, so that nothing needs a compiler. `folder` may get a file that the options name."""
    options: list[str | Path] = [f"label-studio=={LABEL_STUDIO_VERSION}", "psycopg-pool", "--only-binary=:all:"]
    options += [f"--no-binary={name}" for name in WITHOUT_WHEELS]
    if python_version >= (3, 14):
        (folder / "overrides.txt").write_text(NUMPY_FROM_PYTHON_3_14, "utf-8")
        options += ["--directory", folder, "--overrides", "overrides.txt"]  # uv would split a whole path at its spaces
    return options


def _uv(*arguments: str | Path) -> None:
    if subprocess.run([find_uv_bin(), "--quiet", *arguments], check=False).returncode:
        raise CellroleError("Label Studio could not be installed; mend the cause above and run the command again")


if __name__ == "__main__":
    print(label_studio_python())
