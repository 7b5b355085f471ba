"""The commands for agents: `show`, which prints sheets as text, and `mcp`, which serves tools."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cellrole_backend.cli.console import results_to
from cellrole_backend.cli.options import Encoding, Hidden, LabelsFile, ModelFile, Sheets
from cellrole_converters.errors import CellroleError


def show(
    file: Annotated[Path, Argument(metavar="FILE", dir_okay=False, help="A spreadsheet.")],
    sheets: Sheets = None,
    cells: Annotated[str | None, Option("--range", metavar="RANGE", help="Only these cells, as in A40:H90.")] = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
) -> None:
    """Print a file's sheets as the compact text that an assistant is sent.

    Example: cellrole show report.xlsx --sheet Sales

    \b
    Each line is a row, with its filled cells as COLUMN=value. Runs of like rows are folded, and --range opens them.
    Marks: b bold, i italic, u underlined, big, fill, top and bottom border, in2 indented, hidden, f a formula,
    agg(B2:B9) a sum or its like, to D2 merged. After a row's number, they hold for all its cells.
    """
    from cellrole_backend.assistant.sheet_text import text_of_range
    from cellrole_backend.cli.files import Files
    from cellrole_converters.ranges import Box

    files, box = Files.at([file], hidden, None, encoding, sheets), Box.from_a1(cells) if cells else None
    with results_to(None) as stream:
        for position, text in enumerate(files.map_sheets(lambda _, __, sheet: text_of_range(sheet, box), "Reading")):
            stream.write("\n" * bool(position) + text + "\n")
    files.exit_if_any_failed()


def mcp(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", exists=True, file_okay=False, help="The only one that is read.")
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="DIR", help="The only one that is written.  [default: FOLDER/cellrole-output]"
        ),
    ] = None,
    model: ModelFile = None,
    labels: LabelsFile = None,
) -> None:
    """Give an agent tools for a folder's spreadsheets, as an MCP server on standard input and output.

    Example: cellrole mcp reports/
    """
    if find_spec("mcp") is None:
        raise CellroleError("this command needs the package mcp, which comes with Cellrole's extra `mcp`")
    from cellrole_backend.assistant.server import create_server
    from cellrole_backend.assistant.workspace import Workspace

    create_server(Workspace(folder, output, model, labels)).run()
