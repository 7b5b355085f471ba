from functools import partial
from typing import Annotated

from typer import Option

from cellrole_backend.cli.console import results_to
from cellrole_backend.cli.options import Encoding, Hidden, ModelFile, OutputFile, Paths, Scheduler


def predict(
    paths: Paths,
    model: ModelFile = None,
    cells: Annotated[bool, Option("--cells", help="A row for each cell, with its text and the confidence.")] = False,
    output: OutputFile = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
) -> None:
    """Write each sheet's roles and table boxes as CSV.

    Example: cellrole predict report.xlsx --cells
    """
    from cellrole_backend.cli.files import Files
    from cellrole_backend.learning.starter import load_model
    from cellrole_backend.listing import CELL_COLUMNS, list_cells, list_ranges
    from cellrole_converters.labels import COLUMNS

    files = Files.at(paths, hidden, scheduler, encoding)
    work = partial(list_cells if cells else list_ranges, load_model(model))
    with results_to(output, [*files.paths, *filter(None, [model])]) as stream:
        stream.write(",".join(CELL_COLUMNS if cells else COLUMNS) + "\n")
        stream.writelines(files.map_sheets(work, "Predicting"))
    files.exit_if_any_failed()
