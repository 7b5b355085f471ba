"""Messages and progress go to standard error, results to standard output."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeVar

from cellrole_converters.wording import counted

T = TypeVar("T")


def say(message: str) -> None:
    """Print a message on standard error, with its control characters escaped."""
    # A file's name may hold control characters, which a terminal would obey.
    shown = "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in message)
    with suppress(OSError):  # a log on a full disk must not stop the backend
        print(shown, file=sys.stderr)


def say_carried(sheets: int) -> None:
    """Tell how many sheets got their labels from a sheet of the same layout, if any did."""
    if sheets:
        say(f"Carried labels to {counted(sheets, 'sheet')} of the same layout; see the column taught_by.")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_log() -> None:
    """Have the packages' log messages printed like any other message."""
    for package in ("cellrole_backend", "cellrole_converters"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [_Messages()], False
        logger.setLevel(logging.INFO)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes the steps done and their total. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def tracked(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield the items while a progress bar counts them."""
    with progress_bar(description) as advance:
        for done, item in enumerate(items):
            advance(done, total)
            yield item


@contextmanager
def results_to(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[TextIO]:
    """Open a file that is written whole or not at all, or standard output if `path` is None."""
    from cellrole_converters.output import staged_file

    if path is None:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            yield stream
    else:
        with staged_file(path, inputs) as staged, staged.open("w", encoding="utf-8", newline="") as stream:
            yield stream
