"""Commands that run until they are stopped."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from cellrole_backend.cli.options import (
    DEFAULT_HOME,
    Database,
    Encoding,
    Hidden,
    HomeFolder,
    ModelFile,
    OptionalPaths,
    Roles,
    Strategy,
    assistance,
    tuning,
    with_options,
)

if TYPE_CHECKING:
    from cellrole_backend.assistant.client import Client
    from cellrole_backend.cli.running import RunPlan


@with_options("client", assistance)
@with_options("tuned", tuning)
def _plan(
    tuned: dict[str, Any],
    client: "Client | None",
    paths: OptionalPaths = None,
    home: HomeFolder = DEFAULT_HOME,
    roles: Roles = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    model: ModelFile = None,
    starter: Annotated[
        bool | None,
        Option(help="Go on from the starter model, which is the default, or learn from the project's labels alone."),
    ] = None,
    strategy: Strategy = None,
    reset: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Set a remembered option, such as stop-rule, back to its default; or all. Repeatable."
        ),
    ] = None,
) -> "RunPlan":
    from cellrole_backend.cli.running import RunPlan
    from cellrole_backend.learning.model import first_model
    from cellrole_backend.studio.projects.recipe import Changes, Recipe
    from cellrole_converters.roles import DEFAULT_ROLES, RoleSet

    values, resets = tuned | {"strategy": strategy}, reset or []
    if model or starter is not None:  # the three are one choice
        resets = [*resets, "model", "no-starter"]
        values |= {"use_starter": False} if starter is False else {"model_file": model and str(model.resolve())}
    changes = Changes.of(values, resets)
    first_model(DEFAULT_ROLES, changes.applied_to(Recipe()).starter())  # a bad option must fail before it is stored
    return RunPlan(home, paths or [], hidden, encoding, RoleSet.parse(roles) if roles else None, changes, client)


@with_options("plan", _plan)
def up(
    plan: "RunPlan",
    demo: Annotated[bool, Option("--demo", help="Open a project of generated sample workbooks.")] = False,
    extraction: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="TABLES",
            help="Correct the sheets in doubt in this output of `extract`. A PATH then says where files have moved.",
        ),
    ] = None,
    fix: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="With --from: open this file, table or `FILE / SHEET`, in doubt or not. Repeatable."
        ),
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=1, max=65535, help="Label Studio's.  [default: the last used, or 8080]")
    ] = None,
    host: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="0.0.0.0 opens Label Studio to your network.  [default: the last used, or 127.0.0.1]",
        ),
    ] = None,
    database: Database = None,
    browser: Annotated[bool, Option(help="Open the project in a browser, logged in, when run from a terminal.")] = True,
) -> None:
    """Start Label Studio and the backend, add the sheets, and run until Ctrl-C. The next `up` resumes.

    The options of learning belong to the project, and hold until they are changed.

    Example: cellrole up ~/spreadsheets
    """
    from cellrole_backend.cli.hosting import Place
    from cellrole_backend.cli.running import run_both

    run_both(plan, Place(host, port, database), demo, browser, extraction, fix or [])


@with_options("plan", _plan)
def serve(
    plan: "RunPlan",
    port: Annotated[int, Option(metavar="N", min=1, max=65535, help="The backend's.")] = 9090,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run the backend alone, for the Label Studio that LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY name.

    The options of learning belong to the project, and hold until they are changed.

    Example: CELLROLE_PROJECT=3 cellrole serve
    """
    from cellrole_backend.cli.running import run_backend

    run_backend(plan, host, port)
