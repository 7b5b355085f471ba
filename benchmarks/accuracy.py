"""Score the roles and boxes that users get, each sheet by a model that has not seen its fold.

    python -m benchmarks.accuracy CORPORA/office CORPORA/deco CORPORA/fuste --models by-fold -o predictions

This scores the starter, and writes predictions/office.csv and so on in the format of labels.csv. With --train, each
fold's starter first learns the roles and boxes of the other folds of all these corpora, as `cellrole train` would.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self
from unittest.mock import patch

from benchmarks.folds import Models, held_out, parser_for, report
from benchmarks.scoring import Agreement, Scored, box_figures, compare_boxes, compare_roles, role_figures, score_tables
from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.learning import starter as packaged
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import PRESETS, Settings
from cellrole_backend.listing import Listing
from cellrole_backend.reader import Reader
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import Teacher
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import COLUMNS
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles
from cellrole_converters.structure import Structure


class Result(NamedTuple):
    """A reading of one sheet, held against its labels."""

    roles: CellRoles  # see `compare_roles`
    boxes: Agreement
    tables: list[Scored]

    @classmethod
    def of(cls, labelled: LabelledSheet, structure: Structure) -> Self:
        """Compare the roles, the boxes and the tables."""
        roles, boxes = compare_roles(labelled, structure.roles), compare_boxes(labelled, structure.boxes)
        return cls(roles, boxes, score_tables(labelled, structure))


def trained(corpora: Sequence[list[LabelledSheet]], starters: Models, settings: Settings, no_starter: bool) -> Models:
    """Train a model for each fold. Corpora may share a sheet, which then teaches no fold that holds it."""
    sheets = [(fold, each) for corpus in corpora for fold, each in zip(folds_of(corpus), corpus, strict=True)]
    from_starter = not (settings.is_paper or no_starter)
    models = {}
    for held, starter in starters.items():
        tested = {sheet_hash(each.sheet) for fold, each in sheets if fold == held}
        taught = [each for _, each in sheets if sheet_hash(each.sheet) not in tested]
        # Even without a starter, boxes come from the packaged one, which has seen every fold. The fold's stands in.
        with patch.object(packaged, "load_starter", return_value=starter):
            teacher = Teacher(DEFAULT_ROLES, settings, starter if from_starter else None)
            model = teacher.model_for(taught)
            seen = model.trained_on | starter.trained_on
            models[held] = replace(
                model, structure=packaged.structure_of(model), scorer=starter.scorer, trained_on=seen
            )
    return models


def examine(model: Model, labelled: LabelledSheet) -> Result:
    """Read a sheet as users get it, and compare the roles and the boxes with its labels."""
    return Result.of(labelled, read_structure(model, labelled.sheet))


def figures(results: list[Result]) -> dict[str, float]:
    """Sum up the results of `examine` for many sheets."""
    roles, boxes, tables = zip(*results, strict=True)
    right = Agreement.pooled(boxes)._replace(hits=sum(table.is_right for each in tables for table in each))
    return role_figures(roles) | box_figures(boxes) | ({"table_right": right.f1} if right.true else {})


def main(arguments: list[str] | None = None) -> None:
    """Print the figures of each corpus that the command line names."""
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="where to write the predictions")
    parser.add_argument("--train", action="store_true", help="learn from the other folds first")
    parser.add_argument("--no-starter", action="store_true", help="train the roles from nothing")
    parser.add_argument("--preset", choices=PRESETS, default="default", help="train with this preset")
    given = parser.parse_args(arguments)
    corpora = {folder.name: load_corpus(folder) for folder in given.corpora}
    models, settings = given.models, Settings.of(given.preset)
    if given.train or given.no_starter or settings.is_paper:
        models = trained(list(corpora.values()), models, settings, given.no_starter)
    for name, corpus in corpora.items():
        sheets = list(held_out(corpus, models))
        report(name, [(fold, examine(model, labelled)) for fold, model, labelled in sheets], figures)
        if given.output:
            lines = "".join(Listing(Reader(model))(each.file, each.sha256, each.sheet)[0] for _, model, each in sheets)
            given.output.mkdir(parents=True, exist_ok=True)
            (given.output / f"{name}.csv").write_text(f"{','.join(COLUMNS)}\n{lines}", "utf-8", newline="")


if __name__ == "__main__":
    main()
