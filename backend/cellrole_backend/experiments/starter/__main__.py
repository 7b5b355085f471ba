"""Fit the starter model, and one for each fold that has not seen that fold."""

import argparse
from pathlib import Path

from cellrole_backend.experiments.arguments import add_labels_option
from cellrole_backend.experiments.starter.conventions import with_few_totals, with_row_headers
from cellrole_backend.experiments.starter.fitting import FROM_NOTHING, fit_starters
from cellrole_backend.experiments.starter.training_data import (
    NO_FOLD,
    OTHER_CONVENTION_WEIGHT,
    WRITTEN_WEIGHT,
    Corpus,
    originals_by_fold,
)
from cellrole_backend.learning.starter import STARTER_PATH
from cellrole_converters.corpus import load_corpus


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="corpora in the default convention")
    for name, meaning in (("few-totals", "leaves some totals as data"), ("row-headers", "calls row labels headers")):
        parser.add_argument(f"--{name}", nargs="+", action="extend", default=[], type=Path, help=f"one that {meaning}")
    parser.add_argument("--written", nargs="+", default=[], type=Path, help="one of invented sheets, which weigh less")
    add_labels_option(parser)
    parser.add_argument("-o", "--output", type=Path, default=STARTER_PATH)
    parser.add_argument("--by-fold", type=Path, metavar="DIR", help="also write DIR/without-N.model for each fold")
    parser.add_argument("--steps", type=int, default=FROM_NOTHING.steps)
    parser.add_argument("--variants", type=int, default=20, help="of each labelled sheet")
    parser.add_argument("--generated", type=int, default=12_000, help="sheets")
    parser.add_argument("--processes", type=int, default=2)
    return parser


def main() -> None:
    """Read the corpora that the command line names, and write the models that it asks for."""
    given = _parser().parse_args()
    corpora = [
        *(Corpus(load_corpus(folder)) for folder in given.corpora),
        *(Corpus(load_corpus(labels, files=files)) for labels, files in given.labels),
        *(Corpus(load_corpus(folder), with_few_totals, OTHER_CONVENTION_WEIGHT) for folder in given.few_totals),
        *(Corpus(load_corpus(folder), with_row_headers, OTHER_CONVENTION_WEIGHT) for folder in given.row_headers),
        *(Corpus(load_corpus(folder), weight=WRITTEN_WEIGHT) for folder in given.written),
    ]
    schedule = FROM_NOTHING._replace(steps=given.steps)
    starters = fit_starters(originals_by_fold(corpora), given.variants, given.generated, schedule, given.processes)
    starters.pop(NO_FOLD).save(given.output)
    for fold, starter in starters.items() if given.by_fold else ():
        given.by_fold.mkdir(parents=True, exist_ok=True)
        starter.save(given.by_fold / f"without-{fold}.model")


if __name__ == "__main__":
    main()
