"""The command `train`, which makes a model file from labelled sheets."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from cellrole_backend.cli.console import say, tracked
from cellrole_backend.cli.options import Corpora, NoStarter, Preset, Roles
from cellrole_backend.learning.settings import Settings
from cellrole_converters.wording import counted


def train(
    corpora: Corpora,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    preset: Preset = "default",
    no_starter: NoStarter = False,
    roles: Roles = None,
) -> None:
    """Fit a model file on labelled sheets.

    Example: cellrole train exported/ -o team.model
    """
    from cellrole_backend.cli.files import Files
    from cellrole_backend.trainer import train_model
    from cellrole_converters.corpus import load_corpus
    from cellrole_converters.labels import LABELS_FILE
    from cellrole_converters.output import staged_file
    from cellrole_converters.sources import find_sources

    settings, files = Settings.of(preset), Files(find_sources(corpora))
    with staged_file(output, files.paths) as staged:
        sheets = [
            sheet for corpus in tracked(corpora, len(corpora), "Reading") for sheet in load_corpus(corpus, files.report)
        ]
        lists = [corpus / LABELS_FILE for corpus in corpora]
        track = partial(tracked, total=len(sheets), description="Learning")
        train_model(sheets, lists, settings, roles, not no_starter, track).save(staged)
    say(f"Trained on {counted(len(sheets), 'sheet')}.")
    files.exit_if_any_failed()
