from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from cellrole_backend.cli.console import counted, progress_bar, say
from cellrole_backend.cli.extract import report, table_options
from cellrole_backend.cli.options import DEFAULT_HOME, Encoding, HomeFolder, OutputFolder, with_options
from cellrole_converters.wording import place_name

if TYPE_CHECKING:
    from cellrole_backend.studio.export.project import Export
    from cellrole_converters.writers.options import OutputOptions

_LISTED = 5


@with_options("options", table_options)
def export(
    output: OutputFolder,
    options: "OutputOptions",
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH...]", exists=True, help="Where originals are now, if they moved.")
    ] = None,
    prelabel: Annotated[
        bool, Option("--prelabel", help="Also write pre-labels for all open sheets into Label Studio.")
    ] = False,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="The model to go on from.  [default: the backend's]")
    ] = None,
    encoding: Encoding = None,
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Write the project's labels, model and tables.

    Example: cellrole export -o results/
    """
    from cellrole_backend.cli.files import Files
    from cellrole_backend.studio.annotations.snapshot import Snapshot
    from cellrole_backend.studio.api.client import Studio
    from cellrole_backend.studio.export.holdings import Holdings
    from cellrole_backend.studio.export.project import COMMAND, FILES, LABELS, LEAST_CERTAIN, MODEL_FILE, Export
    from cellrole_backend.studio.home import Home
    from cellrole_backend.studio.projects.added import added_paths
    from cellrole_converters.output import staged_folder
    from cellrole_converters.readers.encoding import check_encoding
    from cellrole_converters.writers.folder import TableWriter, always_written, name_mapping

    if encoding is not None:
        check_encoding(encoding)
    studio = Studio(Home(home))
    with progress_bar("Reading the project") as advance:
        snapshot = Snapshot.take(studio, advance)
    held = Holdings.find(snapshot, [*(paths or ()), *map(Path, added_paths(studio.home).read())], output / FILES)
    job = Export(snapshot, held, model, options)
    files = Files(held.sources, hidden=True, encoding=encoding, encodings=held.encodings)
    inputs = [path for path in files.paths if not path.resolve().is_relative_to((output / FILES).resolve())]
    inputs += filter(None, [options.column_map_path])
    names = [*always_written(options, output), LABELS, MODEL_FILE, LEAST_CERTAIN]
    # The stack closes last, so that it also sees a failure to put the staged files in place.
    with ExitStack() as outermost, staged_folder(output, inputs, command=COMMAND, names=names) as staged:
        has_earlier_files = job.write_peoples_labels(output, inputs)
        outermost.enter_context(_reporting_gaps(job, output / LABELS, has_earlier_files))
        with progress_bar("Training"):
            exporter = job.exporter
        with TableWriter(staged, options) as writer:
            job.write(staged, files.map_sheets(exporter, "Exporting"), writer)
        name_mapping(staged, options, output)

    for line in held.absent:
        say(f"{line}; using the copy in its tasks.")
    for line in job.problems:
        say(line)
    say(f"Wrote the labels of {counted(len(job.tasks), 'sheet')} to {output / LABELS}, and {output / MODEL_FILE}.")
    report(writer, output)
    if job.least_certain:
        say(f"The least certain sheets (all are in {LEAST_CERTAIN}):")
    for confidence, file, sheet, link in job.least_certain[:_LISTED]:
        say(f"  {confidence:.2f}  {place_name(file, sheet)}  {link}")
    if prelabel:
        with progress_bar("Writing pre-labels") as advance:
            say(f"Wrote pre-labels for {counted(job.write_prelabels(advance), 'sheet')}.")
    if job.problems:
        raise Exit(1)


@contextmanager
def _reporting_gaps(job: "Export", labels: Path, has_earlier_files: bool) -> Iterator[None]:
    """Whatever stops an export after people's labels are written, say what the folder then holds."""
    from cellrole_converters.manifest import read_manifest

    with_labels_only = read_manifest(labels.parent)
    try:
        yield
    except BaseException:
        if read_manifest(labels.parent) != with_labels_only:  # a signal has waited until all was in place
            raise
        for line in job.problems:
            say(line)
        say(f"Wrote people's labels of {counted(len(job.settled), 'sheet')} to {labels}.")
        say("Not written: the model, its labels, the tables and their lists, and the copies of labelled files.")
        if has_earlier_files:
            say(f"The other files in {labels.parent} are from an earlier export, and may not match these labels.")
        raise
