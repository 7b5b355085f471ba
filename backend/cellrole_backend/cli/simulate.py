"""The command `cellrole simulate`, which draws learning curves."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from cellrole_backend.cli.console import progress_bar, say
from cellrole_backend.cli.options import Corpora, OutputFolder, Roles, tuning, with_options
from cellrole_backend.learning.settings import STRATEGIES, Settings


@with_options("tuned", tuning)
def simulate(
    tuned: dict[str, Any],
    corpora: Corpora,
    output: OutputFolder,
    test: Annotated[
        list[Path] | None, Option(metavar="CORPUS", help="Score on these sheets, not on a held-out fold. Repeatable.")
    ] = None,
    strategy: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"{', '.join(STRATEGIES)}, or passive for the model on all labels. Repeatable."),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Runs of each strategy.")] = 3,
    sheets: Annotated[int, Option(metavar="N", min=1, help="Sheets to label in a run.")] = 60,
    annotators: Annotated[int, Option(metavar="N", min=1, help="People who label at once.")] = 1,
    starter: Annotated[
        Path | None, Option("--starter", "--model", metavar="MODEL", help="Start from this model, not from nothing.")
    ] = None,
    roles: Roles = None,
) -> None:
    """Draw learning curves with a simulated annotator. Without --strategy: committee, random and passive.

    Example: cellrole simulate labelled/ --seeds 10 -o curves/
    """
    from cellrole_backend.experiments import simulation
    from cellrole_backend.learning.model import Model
    from cellrole_converters.output import staged_folder
    from cellrole_converters.roles import RoleSet

    plan = simulation.SimulationPlan(
        Settings.of(**tuned),
        strategy or simulation.SimulationPlan.strategies,
        seeds,
        sheets,
        annotators,
        starter=Model.load(starter) if starter else None,
        role_set=RoleSet.parse(roles) if roles else None,
    )
    names = ("curves.csv", "curves.png")
    with staged_folder(output, command="simulate", names=names) as staged, progress_bar("Simulating") as advance:
        simulation.simulate(corpora, test or [], plan, staged, advance)
    say(f"Wrote {' and '.join(str(output / name) for name in names)}.")
