"""The command `cellrole reproduce`, which remakes the paper's tables and figures."""

from functools import partial
from typing import Annotated, Any

from typer import Option

from cellrole_backend.cli.console import progress_bar, say
from cellrole_backend.cli.options import Corpora, OutputFolder, tuning, with_options
from cellrole_backend.experiments.paper.plan import PARTS, ReproductionPlan
from cellrole_backend.learning.settings import Settings
from cellrole_converters.wording import counted

# The experiments fix the preset, the averaging, the start set and the stop rule, which leaves the thresholds.
_thresholds = partial(tuning, "paper", None, None, None)


@with_options("tuned", _thresholds)
def reproduce(
    tuned: dict[str, Any],
    corpora: Corpora,
    output: OutputFolder,
    part: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{', '.join(PARTS)}. Repeatable.  [default: all]")
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, help="Runs of each experiment, each on the next fold.")
    ] = ReproductionPlan.seeds,
    queries: Annotated[
        int, Option(metavar="N", min=1, help="Queries in a run, unless the pool ends first.")
    ] = ReproductionPlan.queries,
    search_iterations: Annotated[
        int, Option(metavar="N", min=1, help="Settings to try for each classifier of table1.")
    ] = ReproductionPlan.search_iterations,
    search_cells: Annotated[
        int | None, Option(metavar="N", min=100, help="Try them on a sample of this many cells.  [default: all]")
    ] = None,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="Cores to use.  [default: all]")] = None,
) -> None:
    """Remake the tables and figures of Gonsior et al. 2020 on labelled sheets. In full, this takes hours.

    Example: cellrole reproduce labelled/ --part figure4 --seeds 1 --queries 20 -o paper/
    """
    from cellrole_backend.experiments.paper import reproduction

    parts, settings = part or ReproductionPlan.parts, Settings.of(**tuned)
    plan = ReproductionPlan(parts, seeds, queries, search_iterations, search_cells, settings)
    with progress_bar("Running experiments") as advance:
        names = reproduction.reproduce(corpora, plan, output, jobs, advance)
    say(f"Wrote {counted(len(names), 'file')} into {output}.")
