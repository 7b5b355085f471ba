"""The `cellrole` command, with all its subcommands."""

import gc
import signal
import sys
import warnings

import typer

from cellrole_backend.cli import agents, backend, convert, export, extract, predict, project, reproduce, simulate, train
from cellrole_backend.cli.console import say, show_log
from cellrole_converters.errors import CellroleError
from cellrole_converters.interruptions import Interruptions

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the usual 700, Python keeps going through the libraries as it loads them

app = typer.Typer(
    help="Label the roles of spreadsheet cells in Label Studio, and get clean tables out.\n\n"
    "To see it work: cellrole up --demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, and so secrets and cell text
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    *(backend.up, project.add, backend.serve, project.status, export.export, project.backup, project.restore),
    *(extract.extract, predict.predict, convert.convert, train.train, simulate.simulate, reproduce.reproduce),
    *(agents.show, agents.mcp),
):
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)  # or the list cuts it short


def main() -> None:
    """Run a command, and show an error that the user can mend as one line."""
    show_log()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    warnings.simplefilter("ignore", SyntaxWarning)  # label-studio-tools raises one as it is first compiled
    try:
        with Interruptions() as interruptions, interruptions.allowed():  # so that SIGTERM cleans up as Ctrl-C does
            app()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except CellroleError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        sys.exit(1)
