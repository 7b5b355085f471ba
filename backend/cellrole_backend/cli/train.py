from pathlib import Path
from typing import Annotated

from typer import Option

from cellrole_backend.cli.console import counted, say, tracked
from cellrole_backend.cli.options import Corpora, NoStarter, Preset, Roles
from cellrole_backend.learning.settings import Settings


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
    from cellrole_backend.learning import training
    from cellrole_backend.learning.model import first_model
    from cellrole_backend.learning.starter import load_starter
    from cellrole_backend.structure.teaching import template_of, with_templates
    from cellrole_converters.corpus import load_corpus
    from cellrole_converters.labels import paint, role_set_for
    from cellrole_converters.output import staged_file
    from cellrole_converters.roles import RoleSet
    from cellrole_converters.sources import find_sources

    settings, files = Settings.of(preset), Files(find_sources(corpora))
    with staged_file(output, files.paths) as staged:
        sheets = [
            sheet for corpus in tracked(corpora, len(corpora), "Reading") for sheet in load_corpus(corpus, files.report)
        ]
        labels = {label for sheet in sheets for _, label in sheet.ranges}
        chosen = RoleSet.parse(roles or "paper") if roles or settings.is_paper else None
        role_set = role_set_for(labels, [corpus / "labels.csv" for corpus in corpora], chosen)
        examples = [(each.sheet, paint(each.sheet, each.ranges, role_set), each.boxes) for each in sheets]
        starter = None if no_starter or settings.is_paper else load_starter()
        model = training.train(tracked(examples, len(sheets), "Learning"), role_set, settings, starter)
        if not settings.is_paper:
            first = first_model(role_set, starter)
            templates = (
                template_of(first, each.file, *example) for each, example in zip(sheets, examples, strict=True)
            )
            model = with_templates(model, templates)
        model.save(staged)
    say(f"Trained on {counted(len(sheets), 'sheet')}.")
    files.exit_if_any_failed()
