"""The `convert` command, which writes tasks to a file and needs no Label Studio."""

import json

from cellrole_backend.cli.console import results_to, say
from cellrole_backend.cli.options import Encoding, Hidden, OutputFile, Paths, Scheduler
from cellrole_converters.wording import counted


def convert(
    paths: Paths,
    output: OutputFile = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
) -> None:
    """Write tasks for Label Studio's own import.

    Example: cellrole convert sheets/ -o tasks.json
    """
    from cellrole_backend.cli.files import Files
    from cellrole_backend.studio.adding.new_tasks import of_distinct_files, sheet_task

    files, count = Files.at(paths, hidden, scheduler, encoding), 0
    with results_to(output, files.paths) as stream:
        stream.write("[")
        for count, task in enumerate(of_distinct_files(files.map_files(sheet_task, "Converting")), 1):
            stream.write(("\n" if count == 1 else ",\n") + json.dumps(task))
        stream.write("\n]\n")
    say(f"Wrote {counted(count, 'task')}.")
    files.exit_if_any_failed()
