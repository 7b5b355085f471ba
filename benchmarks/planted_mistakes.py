"""How many planted mistakes the report's list of labels to recheck finds, and how well it finds a new role.

    python -m benchmarks.planted_mistakes CORPORA/office --models by-fold

Each fold is one project, whose starter has not seen it. One sheet in ten gets one mistake, and the list is cut at twice
their number. Then notes that begin with "Source" or "Note" become a role of their own, on five sheets only.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks.folds import held_out, parser_for, report
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.studio.oversight.recheck import likely_mistakes, missed_roles
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import Labels
from cellrole_converters.roles import DATA, DEFAULT_NAMES, DEFAULT_ROLES, DERIVED, HEADER, NOTE, RoleSet
from cellrole_converters.sheet import Indices

MISTAKES = {"header_as_data": (HEADER, DATA), "total_as_data": (DERIVED, DATA), "record_as_header": (DATA, HEADER)}
SHEETS_A_MISTAKE = 10
WITH_SOURCE = RoleSet.parse(",".join([*DEFAULT_NAMES, "source=note"]))
SHEETS_WITH_THE_NEW_ROLE = 5


class Planted(NamedTuple):
    kind: str
    is_listed: bool
    are_cells_named: bool


def cells_to_spoil(labelled: LabelledSheet, role: int, random: np.random.Generator) -> Indices:
    """Give the first row with the role, or any total: a row in which two cells or more, and most, have it."""
    rows, has_role = labelled.sheet.rows, labelled.roles(DEFAULT_ROLES) == role
    counts = np.bincount(rows, has_role)
    candidates = np.flatnonzero((counts >= 2) & (2 * counts > np.bincount(rows)))
    if not len(candidates):
        return candidates
    return np.flatnonzero(has_role & (rows == (random.choice(candidates) if role == DERIVED else candidates[0])))


def plant_and_seek(sheets: list[LabelledSheet], starter: Model, seed: int) -> Iterator[Planted]:
    random, spoiled, planted = np.random.default_rng(seed), list(sheets), {}
    for position in random.permutation(len(sheets)).tolist():
        kind = list(MISTAKES)[len(planted) % len(MISTAKES)]
        (true, wrong), sheet, roles = MISTAKES[kind], sheets[position].sheet, sheets[position].roles(DEFAULT_ROLES)
        cells = cells_to_spoil(sheets[position], true, random)
        if len(cells) and len(planted) < len(sheets) // SHEETS_A_MISTAKE:
            roles[cells], planted[position] = wrong, (kind, cells)
            spoiled[position] = LabelledSheet("", "", sheet, Labels.of_cells(sheet, roles, DEFAULT_ROLES))
    found = likely_mistakes(spoiled, partial(Cycle, DEFAULT_ROLES, Settings(), starter))
    listed = {each.position: each.cells for each in found[: 2 * len(planted)]}
    for position, (kind, cells) in planted.items():
        yield Planted(kind, position in listed, bool(np.isin(listed.get(position, []), cells).any()))


def planted_figures(planted: list[Planted]) -> dict[str, float]:
    by_kind = {kind: [each.is_listed for each in planted if each.kind == kind] for kind in MISTAKES}
    return {
        "listed": float(mean(each.is_listed for each in planted)),
        "with_their_cells": float(mean(each.are_cells_named for each in planted)),
        **{kind: float(mean(found)) for kind, found in by_kind.items() if found},
    }


def add_a_role(sheets: list[LabelledSheet], starter: Model) -> Iterator[tuple[bool, bool, bool]]:
    """Tell for each sheet that was not given the role whether it holds it, is listed, and is among the first five."""
    project, holders = list(sheets), []
    for position, labelled in enumerate(sheets):
        sheet, roles = labelled.sheet, labelled.roles(DEFAULT_ROLES)
        notes = np.flatnonzero(roles == NOTE)
        if cells := [cell for cell in notes if sheet.texts[cell].strip().lower().startswith(("source", "note"))]:
            holders.append(position)
            if len(holders) <= SHEETS_WITH_THE_NEW_ROLE:
                roles[cells] = WITH_SOURCE.position("source")
                project[position] = LabelledSheet("", "", sheet, Labels.of_cells(sheet, roles, WITH_SOURCE))
    found = missed_roles(project, ["source"], partial(Cycle, WITH_SOURCE, Settings(), starter))
    listed = [each.position for each in found]
    earlier = set(range(len(sheets))) - set(holders[:SHEETS_WITH_THE_NEW_ROLE])
    return ((position in holders, position in listed, position in listed[:5]) for position in earlier)


def role_figures(sheets: list[tuple[bool, bool, bool]]) -> dict[str, float]:
    holds, listed, early = np.array(sheets).T
    counted = {"hold_it": holds, "listed": listed, "rightly": holds & listed, "in_the_first_five": holds & early}
    return {name: int(found.sum()) for name, found in counted.items()}


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    projects = defaultdict(list)
    for fold, _, each in held_out([one for path in options.corpora for one in load_corpus(path)], options.models):
        projects[fold].append(example_of(each, DEFAULT_ROLES).labelled)
    mistakes, earlier_sheets = [], []
    for fold, project in projects.items():
        for seed in range(options.seeds):
            mistakes += [(fold, each) for each in plant_and_seek(project, options.models[fold], seed)]
        earlier_sheets += [(fold, each) for each in add_a_role(project, options.models[fold])]
    report("Planted mistakes", mistakes, planted_figures)
    report("A new role", earlier_sheets, role_figures)
