"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cellrole_backend.cli.console import say
from cellrole_backend.learning.settings import AVERAGINGS, CRITERIA, PRESETS, STRATEGIES
from cellrole_converters.errors import CellroleError

if TYPE_CHECKING:
    from cellrole_backend.assistant.client import Client

DEFAULT_HOME = Path("~/.cellrole")
_PATHS_HELP = "Spreadsheets, or folders to search."

Paths = Annotated[list[Path], Argument(metavar="PATH...", help=_PATHS_HELP)]
OptionalPaths = Annotated[list[Path] | None, Argument(metavar="[PATH...]", help=_PATHS_HELP)]
Corpora = Annotated[
    list[Path], Argument(metavar="CORPUS...", help="Folders with a labels.csv and its files, or of DECO workbooks.")
]
OutputFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="[default: standard output]")]
OutputFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Hidden = Annotated[bool, Option("--hidden", help="Take in hidden sheets too.")]
Sheets = Annotated[
    list[str] | None, Option("--sheet", metavar="NAME", help="Read only this sheet, hidden or not. Can be repeated.")
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of CSV and HTML files that are not in Unicode, such as cp1252.  [default: a guess]"),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster, not on this machine.")]
ModelFile = Annotated[
    Path | None, Option("--model", metavar="MODEL", help="A model file, in place of the starter model.")
]
LabelsFile = Annotated[
    Path | None,
    Option("--labels", metavar="CSV", help="Labels to follow, and to carry to sheets of the same layout."),
]
NoStarter = Annotated[bool, Option("--no-starter", help="Learn from the given labels alone.")]
_PRESET = Option(metavar="|".join(PRESETS), help="Our learner, which is the default, or the paper's to the letter.")
Preset = Annotated[str, _PRESET]
Roles = Annotated[
    str | None,
    Option(metavar="LIST", help="default, paper, or your own with a default role as base: header,data,unit=header."),
]
Database = Annotated[
    str | None,
    Option(metavar="URL", envvar="CELLROLE_DATABASE", help="Of `up`: postgresql://..., or sqlite. Remembered."),
]
HomeFolder = Annotated[
    Path,
    Option(
        "--home",
        metavar="DIR",
        envvar="CELLROLE_HOME",
        callback=lambda value: value.expanduser(),
        help="The folder with the settings, the cache and the data of `up`.",
    ),
]


def tuning(
    preset: Annotated[str | None, _PRESET] = None,
    averaging: Annotated[
        str | None, Option(metavar="|".join(AVERAGINGS), help="Average a sheet's scores by role, or over all cells.")
    ] = None,
    start_sheets: Annotated[int | None, Option(metavar="N", help="Sheets in the start set.")] = None,
    stop_rule: Annotated[
        str | None, Option(metavar="RULE", help=f"{', '.join(CRITERIA)}, joined by 'and' and 'or'.")
    ] = None,
    max_uncertainty: Annotated[float | None, Option(metavar="X", help="Threshold of `uncertainty`.")] = None,
    min_accuracy: Annotated[float | None, Option(metavar="X", help="Threshold of `accuracy`.")] = None,
    max_deviation: Annotated[float | None, Option(metavar="X", help="Threshold of `deviation`.")] = None,
    accuracy_floor: Annotated[float | None, Option(metavar="X", help="Least accuracy for `deviation`.")] = None,
    goal: Annotated[
        float | None, Option(metavar="X", help="The share of sheets that should be right in the end.  [default: 0.95]")
    ] = None,
    audit_every: Annotated[
        int | None, Option(metavar="N", min=0, help="Draw every Nth sheet at random; 0 for none.  [default: 10]")
    ] = None,
) -> dict[str, Any]:
    """Collect the learner's settings that the user gave, by name."""
    return {name: value for name, value in locals().items() if value is not None}


Strategy = Annotated[str | None, Option(metavar="NAME", help=f"How to rank: {', '.join(STRATEGIES)}.")]


def assistance(
    assistant: Annotated[
        str | None,
        Option(
            metavar="MODEL", help="Send the sheets in doubt to this language model, at OPENAI_BASE_URL, for labels."
        ),
    ] = None,
    assistant_sheets: Annotated[
        int | None, Option(metavar="N", min=0, help="Ask the assistant about at most N sheets.  [default: 500]")
    ] = None,
) -> "Client | None":
    """Prepare the calls to an assistant, if the user wants one, and say where cells will go."""
    if assistant is None:
        if assistant_sheets is not None:
            raise CellroleError("--assistant-sheets limits the calls to an assistant, so it needs --assistant")
        return None
    from cellrole_backend.assistant.client import Client

    client = Client(assistant, assistant_sheets)
    say(client.notice)
    return client


def with_options(name: str, build: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Give a command the parameters of `build`, and pass it `build`'s result as its parameter `name`."""
    added = inspect.signature(build).parameters

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def combined(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in added})
            return command(**values, **{name: built})

        own = [each for each in inspect.signature(command).parameters.values() if each.name != name]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *added.values())]
        combined.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        combined.__annotations__ = {each.name: each.annotation for each in parameters}
        return combined

    return decorate
