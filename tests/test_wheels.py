"""Both installs need no compiler on Windows or on a Mac. uv resolves them for those systems, and installs nothing."""

import os
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path

import pytest
from uv import find_uv_bin

from cellrole_backend.studio.local.install import install_options

ROOT = Path(__file__).parents[1]
WINDOWS, INTEL_MAC, ARM_MAC = "x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin"
OLDEST_PYTHON, NEWEST_PYTHON, OLDEST_MACOS = (3, 11), (3, 14), 13
MACHINES = pytest.mark.parametrize(
    ("platform", "python"), list(product((WINDOWS, INTEL_MAC, ARM_MAC), (OLDEST_PYTHON, NEWEST_PYTHON))), ids=str
)
OWN = ["-r", "pyproject.toml", "--all-extras", "--constraint", "constraints.txt"]
OWN += ["--only-binary=:all:", "--no-binary=attr"]  # attr is pure Python


def resolve(folder, options, platform, python, macos=OLDEST_MACOS):
    """Ask the index only if uv's cache knows no solution, since asking takes ten seconds and wheels stay."""
    command = [find_uv_bin(), "pip", "install", "--quiet", "--dry-run", "--target", folder, *options]
    command += ["--python", sys.executable, "--no-python-downloads"]
    command += ["--python-platform", platform, "--python-version", "{}.{}".format(*python)]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"}
    run = partial(subprocess.run, cwd=ROOT, env=environment, capture_output=True, text=True)
    if run([*command, "--offline"]).returncode:
        result = run(command)
        assert result.returncode == 0, result.stderr


@MACHINES
def test_make_install(tmp_path, platform, python):
    resolve(tmp_path, [*OWN, "--overrides", "overrides.txt"], platform, python)


@MACHINES
def test_pip_install_which_knows_no_overrides(tmp_path, platform, python):
    resolve(tmp_path, OWN, platform, python, 14 if (platform, python) == (INTEL_MAC, NEWEST_PYTHON) else OLDEST_MACOS)


@MACHINES
def test_label_studio(tmp_path, platform, python):
    resolve(tmp_path, install_options(tmp_path, python), platform, python)


def test_cellrole_starts_without_the_opencv_that_the_overrides_leave_out():
    code = "import sys; sys.modules['cv2'] = None; import cellrole_backend.cli.running, label_studio_sdk.client"
    subprocess.run([sys.executable, "-c", code], check=True)
