"""The paper's data (section 4): three classes, at most 100 data cells a sheet, and a fifth of the files to test on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cellrole_backend.experiments.scores import Example
from cellrole_backend.experiments.simulation import folds_of, split
from cellrole_backend.learning.forest import Table
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import PAPER_ROLES, CellRoles
from cellrole_converters.sheet import Indices


class PreparedCells(NamedTuple):
    """The prepared cells of some sheets. Each array has an entry for each cell, sheet after sheet."""

    koci: Table
    classes: CellRoles
    sheets: Indices  # for each cell, the index of its sheet

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        """Gather the prepared cells of these sheets, in their order."""
        return cls(
            np.concatenate([example.prepared_koci for example in examples]),
            np.concatenate([example.roles[example.prepared] for example in examples]),
            np.repeat(np.arange(len(examples)), [len(example.prepared) for example in examples]),
        )


@dataclass(frozen=True, eq=False)
class SeedSplit:
    """One seed's split of a corpus."""

    seed: int
    pool: list[Example]
    files: list[str]  # the hash of the file of each sheet in the pool
    pool_cells: PreparedCells
    test_cells: PreparedCells


def prepare(labelled: Sequence[LabelledSheet], seeds: int) -> list[SeedSplit]:
    """Make a trial for each seed from 0. The trials hold out the folds in turn, as `simulate` does."""
    folds = folds_of(labelled)
    splits = list(zip(sorted(set(folds)), split(labelled, [], PAPER_ROLES), strict=True))
    trials = []
    for seed in range(seeds):
        held_out, (pool, test) = splits[seed % len(splits)]
        files = [one.sha256 for one, fold in zip(labelled, folds, strict=True) if fold != held_out]
        files = [file for file, example in zip(files, pool, strict=True) if len(example.prepared)]
        pool, test = ([example for example in side if len(example.prepared)] for side in (pool, test))
        if len(pool) < 2 or not test:
            raise CellroleError(
                "too few sheets have header, data or metadata cells: it takes one to test on and two to learn from"
            )
        trials.append(SeedSplit(seed, pool, files, PreparedCells.of(pool), PreparedCells.of(test)))
    return trials
