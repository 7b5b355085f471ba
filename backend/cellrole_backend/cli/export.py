"""The command `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from cellrole_backend.cli.console import progress_bar, say
from cellrole_backend.cli.extract import table_options
from cellrole_backend.cli.options import DEFAULT_HOME, Encoding, HomeFolder, assistance, with_options
from cellrole_converters.wording import counted

if TYPE_CHECKING:
    from cellrole_backend.assistant.client import Client


@with_options("client", assistance)
@with_options("given", table_options)
def export(
    given: dict[str, Any],
    client: "Client | None",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="The folder to write.  [default: that of `up --from`]"),
    ] = None,
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH...]", exists=True, help="Where originals are now, if they moved.")
    ] = None,
    prelabel: Annotated[
        bool, Option("--prelabel", help="Also write pre-labels for all open sheets into Label Studio.")
    ] = False,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="The model to go on from.  [default: the backend's]")
    ] = None,
    encoding: Encoding = None,
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Write the project's labels, model and tables. After `up --from`, that is the whole extraction with its options.

    Example: cellrole export -o results/
    """
    from cellrole_backend.cli.exporting import ExportRun
    from cellrole_backend.studio.api.client import Studio
    from cellrole_backend.studio.home import Home
    from cellrole_converters.readers.encoding import check_encoding

    if encoding is not None:
        check_encoding(encoding)
        given |= {"encoding": encoding}
    run = ExportRun(Studio(Home(home)), output, given, paths or [], model)
    run.write(client)
    if prelabel:
        with progress_bar("Writing pre-labels") as advance:
            say(f"Wrote pre-labels for {counted(run.job.write_prelabels(advance), 'sheet')}.")
    if run.job.problems:
        raise Exit(1)
