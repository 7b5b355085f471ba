"""The steps that `add`, `up` and `serve` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cellrole_backend.cli.console import say, tracked
from cellrole_backend.cli.files import Files
from cellrole_backend.studio.adding.importing import Importer
from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.added import added_hashes, added_paths, sole_adder
from cellrole_backend.studio.projects.connection import (
    BackendAddress,
    BackendUnreachableError,
    connect,
    find_backend,
    is_running,
)
from cellrole_backend.studio.projects.project import Project
from cellrole_converters.corpus import LabelledSheet, read_labelled
from cellrole_converters.labels import read_hashes, read_labels, role_set_for
from cellrole_converters.manifest import real_path
from cellrole_converters.roles import RoleSet
from cellrole_converters.sources import Source, without
from cellrole_converters.wording import counted


def read_given_labels(
    files: Files, labels: Path, role_set: RoleSet | None
) -> tuple[list[LabelledSheet], RoleSet | None]:
    """Read the labelled sheets, and the roles for a new project. The list itself is no sheet, wherever it lies."""
    files.sources = without(files.sources, labels)
    sheets = read_labelled(files.sources, read_labels(labels), read_hashes(labels), files.report, files.encoding)
    return sheets, role_set or role_set_for((), [labels])


def add_sheets(
    studio: Studio,
    project: Project,
    paths: Sequence[Path],
    files: Files,
    labelled: Sequence[LabelledSheet] = (),
    *,
    resuming: bool = False,
) -> None:
    """Add the sheets, and say how many were new. When `resuming`, a sheet that was deleted stays deleted."""
    role_set_for({label for sheet in labelled for _, label in sheet.labels.ranges}, (), project.role_set)
    with importing(studio, project, files.sources, paths) as importer:
        notes = added_hashes(studio.home, project)
        if resuming:
            importer.leave_out(notes.read(), with_hidden=files.hidden)
        importer.add_labelled(tracked(labelled, len(labelled), "Adding labels"))
        with_labels = importer.added
        if not files.hidden:
            files.sources = importer.unknown(files.sources)
        importer.add(files.map_files(sheet_task, "Adding sheets"))
    notes.add(importer.notes)
    known = max(0, importer.repeated - with_labels)
    say(
        f"Added {counted(importer.added, 'sheet')}"
        + (f" and the labels of {counted(importer.labelled, 'sheet')}" if labelled else "")
        + (f"; {known:,} already there." if known else ".")
    )


@contextmanager
def importing(studio: Studio, project: Project, sources: Sequence[Source], paths: Sequence[Path]) -> Iterator[Importer]:
    """Give an importer once no other command is adding. Afterwards, finish it and name the new versions."""
    with sole_adder(studio.home, lambda: say("Waiting for another command to finish adding sheets.")):
        importer = Importer(ProjectTasks(studio, project.id), project.role_set, sources)
        added_paths(studio.home).add(map(real_path, paths))
        yield importer
        importer.finish()
    for title, is_labelled in importer.versions:
        start = ", which starts from the old one's labels" if is_labelled else ""
        say(f"{title}: has changed, and is added as a new version{start}.")


def connect_if_running(studio: Studio, project: int) -> None:
    """Connect the project to the backend if one answers, and otherwise say how to start it."""
    if not is_running(find_backend(studio, project)):
        try:
            connect(studio, project, BackendAddress.of(studio.home))
        except BackendUnreachableError:
            say(f"The backend is not running. Start it with: CELLROLE_PROJECT={project} cellrole serve")
