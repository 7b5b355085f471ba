"""Pair each sheet with a model that has not seen it, and report the tuning folds apart from the others."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.learning.model import Model
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.identity import sheet_hash

TUNING_FOLDS = (0, 1)

Result = TypeVar("Result")
Models = Mapping[int, Model]  # by the fold that each has not seen


def parser_for(description: str | None) -> argparse.ArgumentParser:
    """Make a parser of arguments that has the option `--models`."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--models",
        type=load_models,
        required=True,
        metavar="DIR",
        help="holds without-N.model for each fold N, as the starter's --by-fold writes them",
    )
    return parser


def load_models(folder: str) -> Models:
    """Read a folder's models, by the fold that each has not seen."""
    paths = sorted(Path(folder).glob("without-*.model"))
    if not paths:
        raise SystemExit(f"{folder} holds no without-N.model")
    return {int(path.stem.removeprefix("without-")): Model.load(path) for path in paths}


def held_out(corpus: Sequence[LabelledSheet], models: Models) -> Iterator[tuple[int, Model, LabelledSheet]]:
    """Give each sheet with its fold and that fold's model.

    A model is refused for a sheet that it was trained on, as happens where two folds hold copies of one sheet.
    """
    folds = folds_of(corpus)
    for fold in sorted(set(folds) - set(models)):
        print(f"Fold {fold} has no model, so its {folds.count(fold)} sheets are passed over.", file=sys.stderr)
    for fold, labelled in zip(folds, corpus, strict=True):
        if fold not in models:
            continue
        if models[fold].was_trained_on(sheet_hash(labelled.sheet)):
            name = f"{labelled.file} {labelled.sheet.name}".strip()
            print(f"The model for fold {fold} was trained on {name}, so that is not scored.", file=sys.stderr)
        else:
            yield fold, models[fold], labelled


def report(
    name: str,
    results: Sequence[tuple[int, Result]],
    figures: Callable[[list[Result]], Mapping[str, float]],
    tuning_folds: Sequence[int] = TUNING_FOLDS,
) -> None:
    """Print the figures of all sheets, of the tuning folds and of the others. `results` has each sheet's fold."""
    parts = {
        "all": [result for _, result in results],
        "tuning folds": [result for fold, result in results if fold in tuning_folds],
        "other folds": [result for fold, result in results if fold not in tuning_folds],
    }
    for part, chosen in parts.items():
        found = {"sheets": len(chosen), **(figures(chosen) if chosen else {})}
        shown = (f"{key}={value:.3f}" if isinstance(value, float) else f"{key}={value}" for key, value in found.items())
        print(f"{name}, {part}:", *shown, flush=True)
