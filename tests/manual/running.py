"""Runs a page's blocks in their order, in the current folder, as a reader would."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from tests.manual import not_run
from tests.manual.pages import blocks_of

_LONGEST_SECONDS = 120


def run_page(page):
    """Give, for each heading, the variables that the last Python program under it has left."""
    left, session = {}, {}
    for block in blocks_of(page):
        try:
            if any(text in block.code for text in not_run.BLOCKS):
                continue
            if block.language == "python":
                exec(compile(block.code, block.place, "exec"), left.setdefault(block.heading, {}))
            elif block.language == "pycon":
                session = run_examples(block.code, block.place, session)
            else:
                assert block.language in _RUNNERS, "teach this module the language, or list the block in not_run.py"
                _RUNNERS[block.language](block)
        except BaseException as error:
            error.add_note(f"in the block at {block.place}")
            raise
    return left


def run_examples(text, name, variables):
    """Check that each `>>>` gives what is shown, and give the variables that they leave."""
    examples, report = doctest.DocTestParser().get_doctest(text, variables, name, None, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(examples, out=report.append, clear_globs=False)
    assert attempted and not failed, "".join(report) or f"{name} has no example"
    return examples.globs


def commands_in(script):
    return script.replace("\\\n", " ").splitlines()


def run_shell(script):
    """Run it in bash, and give what it prints. The commands that cannot be run are checked afterwards."""
    commands = commands_in(script)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("CELLROLE", "LABEL_"))}
    environment |= {"HOME": str(Path.cwd()), "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath])}
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", "\n".join(each for each in commands if not not_run.exemption_of(each))],
        env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        timeout=_LONGEST_SECONDS, check=False,
    )  # fmt: skip
    assert result.returncode == 0, result.stdout
    for command in commands:
        if exemption := not_run.exemption_of(command):
            words = [word.removeprefix("~/") for word in shlex.split(command, comments=True)]
            for is_joint, part in groupby(words, "&&".__eq__):
                if not is_joint:
                    exemption.check(list(part))
    return result.stdout


def _run_console(block):
    """Each command prints the lines that are shown below it, in that order. It may print more."""
    for exchange in re.split(r"(?m)^\$ ", block.code)[1:]:
        command, *shown = commands_in(exchange)
        printed = run_shell(command).splitlines()
        assert not_run.exemption_of(command) or [line for line in printed if line in shown] == shown, printed


def _save_csv(block):
    """Later commands find it under the name that the paragraph before it gives last."""
    names = re.findall(r"`(\S+\.csv)`", block.lead)
    Path(names[-1] if names else "shown.csv").write_text(block.code, "utf-8")
    assert len({line.count(",") for line in re.sub(r'"[^"]*"', "", block.code).splitlines()}) == 1


def _save_toml(block):
    Path(re.findall(r"`(\S+\.toml)`", block.lead)[-1]).write_text(block.code, "utf-8")


def _find_in_output(block):
    """It is a part of the file that the paragraph before it names. A confidence moves with every calibration."""
    written = Path(re.findall(r"`(\S+\.md)`", block.lead)[-1]).read_text("utf-8")
    shown, written = (re.sub(r"Confidence: [\d.]+", "Confidence", text) for text in (block.code, written))
    assert shown in written, written


_RUNNERS = {
    "sh": lambda block: run_shell(block.code),
    "console": _run_console,
    "csv": _save_csv,
    "toml": _save_toml,
    "markdown": _find_in_output,
    "xml": lambda block: ElementTree.fromstring(block.code),
}
