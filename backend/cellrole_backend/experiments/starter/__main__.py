"""Fit the starter model, or one for each fold that has not seen that fold."""

import argparse
from pathlib import Path

from joblib import Parallel, delayed

from cellrole_backend.experiments.arguments import add_labels_option
from cellrole_backend.experiments.starter.fitting import fit_starter
from cellrole_backend.experiments.starter.pretraining import Schedule
from cellrole_backend.experiments.starter.training_data import NO_FOLD, Corpus, TrainingSheet, training_entries
from cellrole_backend.experiments.starter.truth import with_few_totals, with_row_headers
from cellrole_backend.learning.sheet_network import Size
from cellrole_backend.learning.starter import STARTER_PATH
from cellrole_converters.corpus import load_corpus


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="corpora in the default convention")
    for name, meaning in (("few-totals", "leaves some totals as data"), ("row-headers", "calls row labels headers")):
        parser.add_argument(f"--{name}", nargs="+", action="extend", default=[], type=Path, help=f"one that {meaning}")
    add_labels_option(parser)
    parser.add_argument("-o", "--output", type=Path, default=STARTER_PATH)
    parser.add_argument("--by-fold", type=Path, metavar="DIR", help="also write DIR/without-N.model for each fold")
    parser.add_argument("--steps", type=int, default=Schedule().steps)
    parser.add_argument("--variants", type=int, default=20, help="of each labelled sheet")
    parser.add_argument("--generated", type=int, default=10_000, help="sheets")
    parser.add_argument("--processes", type=int, default=2)
    return parser


def _fit(entries: list[TrainingSheet], steps: int, path: Path) -> None:
    fit_starter(entries, Schedule(steps=steps), Size()).save(path)


def main() -> None:
    """Read the corpora that the command line names, and write the models that it asks for."""
    given = _parser().parse_args()
    corpora = [
        *(Corpus(load_corpus(folder)) for folder in given.corpora),
        *(Corpus(load_corpus(labels, files=files)) for labels, files in given.labels),
        *(Corpus(load_corpus(folder), with_few_totals) for folder in given.few_totals),
        *(Corpus(load_corpus(folder), with_row_headers) for folder in given.row_headers),
    ]
    entries = training_entries(corpora, given.variants, given.generated, given.processes)
    fits = {given.output: entries}
    for fold in sorted({entry.fold for entry in entries} - {NO_FOLD}) if given.by_fold else ():
        given.by_fold.mkdir(parents=True, exist_ok=True)
        fits[given.by_fold / f"without-{fold}.model"] = [entry for entry in entries if entry.fold != fold]
    Parallel(min(given.processes, len(fits)))(delayed(_fit)(each, given.steps, path) for path, each in fits.items())


if __name__ == "__main__":
    main()
