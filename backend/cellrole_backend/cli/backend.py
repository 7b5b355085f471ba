"""Commands that run until they are stopped."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cellrole_backend.cli.options import (
    DEFAULT_HOME,
    Encoding,
    Hidden,
    HomeFolder,
    ModelFile,
    NoStarter,
    OptionalPaths,
    Roles,
    Strategy,
    tuning,
    with_options,
)
from cellrole_backend.learning.settings import Settings

if TYPE_CHECKING:
    from cellrole_backend.cli.running import Plan


@with_options("settings", tuning)
def _plan(
    settings: Settings,
    paths: OptionalPaths = None,
    home: HomeFolder = DEFAULT_HOME,
    roles: Roles = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    model: ModelFile = None,
    no_starter: NoStarter = False,
    audit_every: Annotated[
        int | None, Option(metavar="N", min=0, help="Draw every Nth sheet at random; 0 for none.  [default: 10]")
    ] = None,
    strategy: Strategy = None,
) -> "Plan":
    from dataclasses import replace

    from cellrole_backend.cli.running import Plan
    from cellrole_backend.studio.recipe import AUDIT_EVERY, Recipe
    from cellrole_converters.roles import RoleSet

    if audit_every is None:
        audit_every = 0 if settings.is_paper else AUDIT_EVERY
    settings = replace(settings, strategy=strategy or settings.strategy)
    recipe = Recipe(settings, not no_starter, audit_every, str(model.resolve()) if model else None)
    role_set = RoleSet.parse(roles) if roles else None
    return Plan(home, paths or [], hidden, encoding, role_set, recipe, recipe.starter())


@with_options("plan", _plan)
def up(
    plan: "Plan",
    demo: Annotated[bool, Option("--demo", help="Open a project of generated sample workbooks.")] = False,
    extraction: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="TABLES",
            help="Add only the sheets in doubt in this output of `extract`. A PATH then says where files have moved.",
        ),
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=1, max=65535, help="Label Studio's.  [default: the last used, or 8080]")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Give 0.0.0.0 to open Label Studio to your network.")
    ] = "127.0.0.1",
    database: Annotated[
        str | None,
        Option(metavar="URL", envvar="CELLROLE_DATABASE", help="postgresql://... for a team, or sqlite. Remembered."),
    ] = None,
    browser: Annotated[bool, Option(help="Open the project in a browser, when run from a terminal.")] = True,
) -> None:
    """Start Label Studio and the backend, add the sheets, and run until Ctrl-C. The next `up` resumes.

    Example: cellrole up ~/spreadsheets
    """
    from cellrole_backend.cli.hosting import Place
    from cellrole_backend.cli.running import run_both

    run_both(plan, Place(host, port, database), demo, browser, extraction)


@with_options("plan", _plan)
def serve(
    plan: "Plan",
    port: Annotated[int, Option(metavar="N", min=1, max=65535, help="The backend's.")] = 9090,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run the backend alone, for the Label Studio that LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY name.

    Example: CELLROLE_PROJECT=3 cellrole serve
    """
    from cellrole_backend.cli.running import run_backend

    run_backend(plan, host, port)
