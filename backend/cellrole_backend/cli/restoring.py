"""The course of `restore`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cellrole_backend.cli.adding import connect_if_running
from cellrole_backend.cli.console import progress_bar, say
from cellrole_backend.cli.hosting import Place, local_studio
from cellrole_backend.cli.options import DEFAULT_HOME
from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.backups.backup import Backup
from cellrole_backend.studio.backups.restoring import restore_backup
from cellrole_backend.studio.home import Home, HomeInUseError
from cellrole_backend.studio.local.ports import listen
from cellrole_backend.studio.local.process import LOOPBACK, LocalStudio
from cellrole_backend.studio.projects.added import added_paths
from cellrole_backend.studio.projects.project import project_titles
from cellrole_converters.errors import CellroleError


def run_restore(file: Path, home: Home, database: str | None) -> None:
    """Restore into the Label Studio that is running, or else start that of `up` for as long as it takes."""
    backup = Backup.open(file)
    if home.is_for_up:
        try:
            with home.sole_use(), _started(Home(home.folder, use_environment=False), database) as studio:
                _restore(studio, backup)
        except HomeInUseError:
            if database not in (None, home.stored_settings().get(names.DATABASE)):
                raise CellroleError("`cellrole up` is running on another database; stop it first") from None
        else:
            where = "" if home.folder == DEFAULT_HOME.expanduser() else f" --home {home.folder}"
            say(f"Go on with: cellrole up{where}")
            return
    studio = Studio(home)
    project = _restore(studio, backup)
    say(f"Open {studio.link(project)}")
    if home.project() != project:
        say(f"Set {names.PROJECT}={project} to work on it.")
    connect_if_running(studio, project)


@contextmanager
def _started(home: Home, database: str | None) -> Iterator[Studio]:
    is_new = names.URL not in home.settings()
    local = _on_a_free_port(home, database, is_new)
    say("Starting Label Studio for the restore (the first start takes a minute)")
    with local.running():
        yield Studio(home, local.url)
        home.keep_secret(names.DATABASE, local.database or "sqlite")
        if is_new:
            home.remember({names.URL: local.url})


def _on_a_free_port(home: Home, database: str | None, is_new: bool) -> LocalStudio:
    """A new home tries the usual port, and `up` then keeps it. In another, no open page may reach the old project."""
    if is_new:
        with suppress(CellroleError):
            return local_studio(home, Place(LOOPBACK, None, database))
    with listen(LOOPBACK, 0) as probe:
        port = probe.getsockname()[1]
    return local_studio(home, Place(LOOPBACK, port, database))


def _restore(studio: Studio, backup: Backup) -> int:
    with progress_bar("Restoring") as advance:
        restored = restore_backup(studio, backup, advance)
    titles = project_titles(studio)
    say(f'Restored as project {restored.project}, "{titles[restored.project]}".')
    if restored.recipe is None:
        say("This backup holds no options. Give yours to `up` or `serve` once, and they will hold.")
    elif restored.recipe.flags:
        say(f"Its options: {restored.recipe.flags}")
    if not (backup.head.paths or added_paths(studio.home).read()):
        say("This backup does not tell where the original files are. Name their folder, as in `cellrole export PATH`.")
    for project in restored.replaced:
        say(f'Project {project} is now "{titles[project]}". It keeps its annotations, but has no model any more.')
    if restored.absent_authors:
        absent = ", ".join(restored.absent_authors)
        say(f"Their annotations become theirs again when they sign up, or are let back in: {absent}")
    return restored.project
