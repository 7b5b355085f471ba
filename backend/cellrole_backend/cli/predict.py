"""The command `predict`, which lists the roles and tables that a model finds."""

from typing import Annotated

from typer import Option

from cellrole_backend.cli.console import results_to, say_carried
from cellrole_backend.cli.options import Encoding, Hidden, LabelsFile, ModelFile, OutputFile, Paths, Scheduler, Sheets


def predict(
    paths: Paths,
    model: ModelFile = None,
    labels: LabelsFile = None,
    cells: Annotated[bool, Option("--cells", help="A row for each cell, with its text and the confidence.")] = False,
    output: OutputFile = None,
    sheets: Sheets = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
) -> None:
    """Write each sheet's roles and table boxes as CSV.

    Example: cellrole predict report.xlsx --cells
    """
    from cellrole_backend.cli.files import Files
    from cellrole_backend.listing import Listing

    files = Files.at(paths, hidden, scheduler, encoding, sheets)
    listing, taught = Listing(files.reader(model, labels), cells), 0
    with results_to(output, [*files.paths, *filter(None, [model, labels])]) as stream:
        stream.write(listing.header)
        for lines, is_taught in files.map_sheets(listing, "Predicting"):
            stream.write(lines)
            taught += is_taught
    say_carried(taught)
    files.exit_if_any_failed()
