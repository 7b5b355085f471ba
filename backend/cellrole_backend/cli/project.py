"""Commands that work on a project in a running Label Studio."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cellrole_backend.cli.console import progress_bar, results_to, say
from cellrole_backend.cli.options import DEFAULT_HOME, Database, Encoding, Hidden, HomeFolder, Paths, Roles
from cellrole_converters.wording import counted


def add(
    paths: Paths,
    labels: Annotated[Path | None, Option(metavar="CSV", help="Labels that exist already, as a labels.csv.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="Use the project with this title, or create it.")] = None,
    roles: Roles = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Add sheets to a running Label Studio, and set the project up if it is missing.

    Example: cellrole add more-sheets/ --labels labels.csv
    """
    from cellrole_backend.cli.adding import add_sheets, connect_if_running, read_given_labels
    from cellrole_backend.cli.files import Files
    from cellrole_backend.studio.api.client import Studio
    from cellrole_backend.studio.home import PROJECT, Home
    from cellrole_backend.studio.projects.project import TITLE, ensure_project, project_titles
    from cellrole_converters.corpus import files_of
    from cellrole_converters.roles import RoleSet

    files = Files.at([*map(files_of, paths)] if labels else paths, hidden, encoding=encoding)
    studio = Studio(Home(home))
    role_set = RoleSet.parse(roles) if roles else None
    labelled, role_set_of_new = read_given_labels(files, labels, role_set) if labels else ([], role_set)
    configured = studio.home.project()
    project = ensure_project(studio, None if title else configured, title or TITLE, role_set, role_set_of_new)
    if not studio.home.is_project_given and configured not in project_titles(studio):
        studio.home.remember({PROJECT: str(project.id)})
    add_sheets(studio, project, paths, files, labelled)
    say(f"Project {project.id}: {studio.link(project.id)}")
    connect_if_running(studio, project.id)
    files.exit_if_any_failed()


def status(
    as_json: Annotated[bool, Option("--json", help="For programs.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a report with curves.")] = None,
    checked: Annotated[
        list[int] | None, Option(metavar="TASK", help="First mark this listed sheet as checked and right. Repeatable.")
    ] = None,
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Show progress, whether to stop, and how well model and annotators do.

    Example: cellrole status --html report.html
    """
    from cellrole_backend.studio.api.client import Studio
    from cellrole_backend.studio.home import Home
    from cellrole_backend.studio.oversight.status import mark_as_checked, project_status
    from cellrole_backend.studio.oversight.wording import as_text

    studio = Studio(Home(home))
    for task in checked or ():
        mark_as_checked(studio, task)
    with progress_bar("Reading the project") as advance:
        found = project_status(studio, advance)
    if html:
        from cellrole_backend.studio.oversight.report import as_html

        with results_to(html) as stream:
            stream.write(as_html(found))
    with results_to(None) as stream:
        print(json.dumps(found.model_dump(mode="json"), indent=2) if as_json else as_text(found), file=stream)


def backup(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The backup to write.")],
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Save the project's settings, options, tasks, annotations and pre-labels in one file.

    Example: cellrole backup -o project.jsonl.gz
    """
    from cellrole_backend.studio.api.client import Studio
    from cellrole_backend.studio.backups.backup import write_backup
    from cellrole_backend.studio.home import Home
    from cellrole_backend.studio.projects.project import configured_project
    from cellrole_converters.output import staged_file

    studio = Studio(Home(home))
    with staged_file(output) as staged, progress_bar("Saving") as advance:
        count = write_backup(studio, configured_project(studio), staged, advance)
    say(f"Saved {counted(count, 'task')}.")


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="What `cellrole backup` wrote.")],
    database: Database = None,
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Bring a backup back as a new project, on any Label Studio and database.

    The Label Studio of `up` need not be running, or even exist yet.

    Example: cellrole restore project.jsonl.gz
    """
    from cellrole_backend.cli.restoring import run_restore
    from cellrole_backend.studio.home import Home

    run_restore(file, Home(home), database)
