"""The one list of what the manual shows and the tests do not run. All else is run, so a new block is too."""

import re
import runpy
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from typing import NamedTuple
from unittest.mock import patch

import pytest
import typer
import yaml
from uv import find_uv_bin

from cellrole_backend.cli.main import app
from tests.manual.pages import ROOT

# By a text that they hold.
BLOCKS = {
    "file → Sheet → cell probabilities": "a diagram",
    "the model picks a sheet →": "a diagram",
    "Adults  Children": "a picture of a sheet",
    "proxy_pass": "needs a Label Studio behind it; a test of its own has nginx check it",
}


def check_cellrole(words):
    """The command and its options exist, and take these values and paths."""
    name, *arguments = words[words.index("cellrole") + 1 :]
    typer.main.get_command(app).commands[name].make_context(name, arguments)


def check_python(words):
    """The program starts, and its parser takes the arguments."""

    class ParsedError(Exception):
        pass

    def parse_and_stop(parser, *_):
        parse(parser, sys.argv[1:])
        raise ParsedError

    parse, is_module = ArgumentParser.parse_args, words[1] == "-m"
    name, *_ = arguments = words[1 + is_module :]
    with patch("sys.argv", arguments), patch.object(ArgumentParser, "parse_args", parse_and_stop):
        run, target = (runpy.run_module, name) if is_module else (runpy.run_path, str(ROOT / name))
        with pytest.raises(ParsedError):
            run(target, run_name="__main__")


def check_make(words):
    subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)


def check_uv(words):
    """It refuses an unknown option before it comes to this one."""
    subprocess.run([find_uv_bin(), *words[1:], "--help"], check=True, capture_output=True)


def check_compose(words):
    """The service exists, and so does a command of Cellrole's that is run in it."""
    if words[2] in ("exec", "cp"):
        assert words[3].partition(":")[0] in yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    if "cellrole" in words:
        check_cellrole(["." if word.startswith("/") else word for word in words])  # the container's paths are not here


class Exemption(NamedTuple):
    start: str  # a pattern for the start of a command
    reason: str
    check: Callable[[list[str]], None]


COMMANDS = [
    Exemption(r"(\w+=\S+ )?cellrole (up|serve)\b", "runs until it is stopped; see tests/studio", check_cellrole),
    Exemption(r"cellrole mcp\b", "runs until it is stopped; see tests/assistant", check_cellrole),
    Exemption(r"OPENAI_BASE_URL=", "needs a language model's server; see tests/assistant", check_cellrole),
    Exemption(r"cellrole (add|status|export|backup|restore)\b", "needs `up` running; see tests/studio", check_cellrole),
    Exemption(r"cellrole reproduce CORPORA", "needs the corpora, and hours", check_cellrole),
    Exemption(r"python (-m )?benchmarks[./]", "needs the corpora, or measures time", check_python),
    Exemption(r"python -m cellrole_backend.experiments.starter", "needs the corpora, and hours", check_python),
    Exemption(r"make (install|test|demo)\b", "has started these tests, or runs until it is stopped", check_make),
    Exemption(r"uv pip compile", "would change the pinned versions", check_uv),
    Exemption(r"docker compose", "needs a Docker engine; see tests/studio/test_compose.py", check_compose),
]


def exemption_of(command):
    return next((each for each in COMMANDS if re.match(each.start, command.strip())), None)
