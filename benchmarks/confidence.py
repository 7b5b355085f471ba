"""Fit the scorer of tables' confidence, and tell how well it is calibrated.

    python -m benchmarks.confidence CORPORA/office --labels model-labelled/poi POI --models by-fold --plot curve.png

Each sheet is read by a model that has not seen its fold, and its tables are scored by a scorer that was fitted on the
other folds. With -o, the scorer that is fitted on all folds is written too.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.folds import Models, held_out, parser_for, report
from benchmarks.scoring import compare_boxes
from cellrole_backend.experiments.arguments import add_labels_option
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.clues import Clues, gather_clues
from cellrole_backend.structure.confidence import BIAS, Scorer
from cellrole_backend.structure.outline import outline
from cellrole_backend.structure.reading import read_alone
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.findings import rounded_down
from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES, UNLABELLED
from cellrole_converters.samples import generate_training_samples
from cellrole_converters.structure import TableStructure

GENERATED = "generated"
SURE = 0.9  # the claim that the goals are set for
_GENERATED_SEED = 4242  # not that of the starter's own sheets
_BIN_STARTS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, SURE, 0.95)
_TARGET_SHARE = 0.45  # of the tables, that should claim to be sure
_DECIMALS = 3


class Case(NamedTuple):
    """A table that a model found."""

    clues: Clues
    right_parts: int  # how many of box, header and totals are right, before the first that is wrong


class Scored(NamedTuple):
    """A table's confidence, beside the truth about it."""

    confidence: float
    has_exact_box: bool
    is_right: bool


Sheets = Sequence[tuple[int, list[Case]]]  # each sheet's fold and tables


def cases_of(model: Model, labelled: LabelledSheet) -> list[Case]:
    """Find a sheet's tables without its labels, then judge each by them."""
    sheet, reading = labelled.sheet, read_alone(model, labelled.sheet)
    roles = paint(sheet, labelled.ranges, DEFAULT_ROLES)
    exact = [box for box in reading.structure.boxes if compare_boxes(labelled, [box]).hits]
    certain, searches = np.ones(len(sheet), np.float32), reading.evidence.searches
    true = outline(sheet, DEFAULT_ROLES, roles, certain, roles != UNLABELLED, exact, searches)
    truth = dict(zip(true.boxes, true.tables, strict=True))
    found = zip(reading.structure.tables, gather_clues(reading), strict=True)
    return [Case(clues, _right_parts(table, truth.get(table.box))) for table, clues in found]


def _right_parts(found: TableStructure, true: TableStructure | None) -> int:
    if true is None:
        return 0
    if found.is_transposed != true.is_transposed or not np.array_equal(found.header_rows, true.header_rows):
        return 1
    return 2 + np.array_equal(found.rows[found.derived_rows], true.rows[true.derived_rows])


def generated_sheets(count: int, models: Models) -> Iterator[tuple[int, Model, LabelledSheet]]:
    """Deal generated sheets out to the folds. They stand for plain tables, of which the corpora hold few."""
    folds = sorted(models)
    for number, sample in enumerate(generate_training_samples(count, _GENERATED_SEED)):
        fold = folds[number % len(folds)]
        yield fold, models[fold], LabelledSheet(sample.file, "", sample.sheet, sample.ranges)


def fit_scorer(cases: Sequence[Case]) -> Scorer:
    """Fit a logistic regression for each part of a table, on the tables whose earlier parts are right."""
    weights = {}
    for position, part in enumerate(Clues._fields):
        open_cases = [case for case in cases if case.right_parts >= position]
        clues = [getattr(case.clues, part) for case in open_cases]
        is_right = [case.right_parts > position for case in open_cases]
        # A right and a wrong table with average clues keep the odds finite where all tables are right.
        features = np.array(clues, float)
        features = np.vstack([features, *[features.mean(axis=0)] * 2])
        fitted = LogisticRegression(solver="newton-cholesky").fit(features, [*is_right, True, False])
        values = np.append(fitted.intercept_, fitted.coef_).round(_DECIMALS).tolist()
        weights[part] = dict(zip((BIAS, *clues[0]._fields), values, strict=True))
    return Scorer(weights)


def scored_by_fold(corpora: dict[str, Sheets]) -> dict[str, list[tuple[int, list[Scored]]]]:
    """Score each table by a scorer that was fitted on the other folds of all the corpora."""
    sheets = [sheet for corpus in corpora.values() for sheet in corpus]
    scorers = {
        held: fit_scorer([case for fold, cases in sheets if fold != held for case in cases])
        for held in {fold for fold, _ in sheets}
    }

    def scored(fold: int, case: Case) -> Scored:
        confidence = rounded_down(scorers[fold].confidence(case.clues))
        return Scored(confidence, case.right_parts > 0, case.right_parts == len(Clues._fields))

    return {
        name: [(fold, [scored(fold, case) for case in cases]) for fold, cases in corpus]
        for name, corpus in corpora.items()
    }


def reliability(tables: Sequence[Scored]) -> NDArray[np.float64]:
    """Give a row for each bin that has tables: their count, mean confidence, share of exact boxes and share right."""
    values = np.array(tables, float)
    bins = np.digitize(values[:, 0], _BIN_STARTS)
    return np.array([[(bins == each).sum(), *values[bins == each].mean(axis=0)] for each in np.unique(bins)])


def figures(sheets: list[list[Scored]]) -> dict[str, float]:
    """`sure` is the share of tables that claim SURE or more, and `surest` stands for the 45% that claim most."""
    tables = sorted((table for sheet in sheets for table in sheet), key=lambda table: -table.confidence)
    if not tables:
        return {}
    confidence, has_exact_box, is_right = np.array(tables, float).T
    counts, claimed, _, observed = reliability(tables).T
    found = {
        "tables": len(tables),
        "right": is_right.mean(),
        "confidence": confidence.mean(),
        "calibration_error": np.average(np.abs(claimed - observed), weights=counts),
        "sure": (confidence >= SURE).mean(),
    }
    for name, count in (("sure", (confidence >= SURE).sum()), ("surest", round(_TARGET_SHARE * len(tables)))):
        if count:
            found |= {f"{name}_exact_box": has_exact_box[:count].mean(), f"{name}_right": is_right[:count].mean()}
    return found | ({"auc": roc_auc_score(is_right, confidence)} if 0 < is_right.mean() < 1 else {})


def plot_reliability(name: str, tables: Sequence[Scored], path: Path) -> None:
    """Draw the share of right tables against their mean confidence, bin by bin."""
    from matplotlib.figure import Figure

    counts, claimed, exact, right = reliability(tables).T
    figure = Figure(figsize=(6, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfect calibration")
    axes.plot(claimed, exact, "s--", color="tab:orange", markersize=4, label="The box is exact")
    axes.plot(claimed, right, "o-", color="tab:blue", label="Box, header and totals are right")
    for count, point in zip(counts, zip(claimed, right, strict=True), strict=True):
        axes.annotate(f"{count:.0f}", point, xytext=(4, -13), textcoords="offset points", color="tab:blue")
    axes.set(xlabel="Mean confidence", ylabel="Share of tables", title=f"{name}: {len(tables)} tables, counted by bin")
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)


def main(arguments: list[str] | None = None) -> None:
    """Print the calibration of each corpus, and write the plot and the scorer if they are asked for."""
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="with boxes, in the default convention")
    add_labels_option(parser)
    parser.add_argument("--generated", type=int, default=500, help="sheets")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw the first corpus's reliability curve")
    parser.add_argument("-o", "--output", type=Path, metavar="JSON", help="where to write the scorer")
    given = parser.parse_args(arguments)
    sources = {folder.name: held_out(load_corpus(folder), given.models) for folder in given.corpora}
    for labels, files in given.labels:
        sources[str(labels)] = held_out(load_corpus(labels, files=files), given.models)
    sources[GENERATED] = generated_sheets(given.generated, given.models)
    corpora: dict[str, Sheets] = {
        name: [(fold, cases_of(model, labelled)) for fold, model, labelled in sheets]
        for name, sheets in sources.items()
    }
    scored = scored_by_fold(corpora)
    for name, sheets in scored.items():
        report(name, sheets, figures)
    if given.plot:
        name = given.corpora[0].name
        plot_reliability(name, [table for _, tables in scored[name] for table in tables], given.plot)
    if given.output:
        fit_scorer([case for corpus in corpora.values() for _, cases in corpus for case in cases]).save(given.output)


if __name__ == "__main__":
    main()
