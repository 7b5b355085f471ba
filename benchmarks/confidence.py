"""How well a table's confidence says whether it is right, each sheet by a model that has not seen its fold.

python -m benchmarks.confidence CORPORA/forum CORPORA/office --models by-fold --plot reliability.png
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import examine
from benchmarks.folds import held_out, parser_for, report
from benchmarks.scoring import Scored
from cellrole_converters.corpus import load_corpus

SURE = 0.9  # the claim that the goals are set for
_BIN_STARTS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, SURE, 0.95)
_TARGET_SHARE = 0.45  # of the tables, that should claim to be sure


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
    """Print the calibration of each corpus, and draw the plot if it is asked for."""
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="with boxes, in the default convention")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw the reliability curve of all the corpora")
    given, everything = parser.parse_args(arguments), []
    for folder in given.corpora:
        sheets = [
            (fold, examine(model, each).tables) for fold, model, each in held_out(load_corpus(folder), given.models)
        ]
        report(folder.name, sheets, figures)
        everything += [table for _, tables in sheets for table in tables]
    if given.plot:
        plot_reliability(", ".join(folder.name for folder in given.corpora), everything, given.plot)


if __name__ == "__main__":
    main()
