"""All that a model has to say about a sheet's cells, before it is made into one Structure."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from cellrole_backend.learning.edges import EDGE_NAMES
from cellrole_backend.learning.forest import Scores
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.starter import structure_of
from cellrole_converters.features.bands import band_cells
from cellrole_converters.features.description import Description, describe
from cellrole_converters.features.grid import ranks_of
from cellrole_converters.features.sums import SumSearch
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices, Sheet

_kept_descriptions: WeakValueDictionary[Sheet, Description] = WeakValueDictionary()


class Evidence(NamedTuple):
    """A model's scores for each group of like cells in a sheet."""

    probabilities: Scores  # (groups, roles)
    edge_odds: Scores  # (groups, EDGE_NAMES), as logarithms
    group_of: Indices  # for each cell
    searches: Sequence[SumSearch] = ()  # for sums; none if the sheet is too large to be described whole

    def with_roles(self, roles: CellRoles, certainty: float = 1.0) -> "Evidence":
        """Give the same evidence, but so certain of each of these roles that is not UNLABELLED."""
        cells, n_roles = np.flatnonzero(roles != UNLABELLED), self.probabilities.shape[1]
        if not len(cells):
            return self
        pairs, new_groups = ranks_of(self.group_of[cells] * n_roles + roles[cells])
        group_of, certain = self.group_of.copy(), np.eye(n_roles, dtype=np.float32)[pairs % n_roles]
        group_of[cells] = len(self.probabilities) + new_groups
        probabilities = certainty * certain + (1 - certainty) * self.probabilities[pairs // n_roles]
        edge_odds = np.concatenate([self.edge_odds, self.edge_odds[pairs // n_roles]])
        return Evidence(np.concatenate([self.probabilities, probabilities]), edge_odds, group_of, self.searches)


def keep_description(sheet: Sheet) -> Description | None:
    """Describe a sheet for every model that reads it while the caller holds on to the result.

    Give None for a sheet that is too large to be described whole.
    """
    is_whole = [len(cells) for cells, _ in band_cells(sheet)] == [len(sheet)]
    return _kept_descriptions.setdefault(sheet, describe(sheet)) if is_whole else None


def gather_evidence(model: Model, sheet: Sheet, labels: CellRoles | None = None) -> Evidence:
    """Score every cell's role and edges.

    People's `labels`, as default roles, inform the edges and the roles of the cells that they leave open.
    """
    structure = structure_of(model)
    probabilities = [np.zeros((0, len(model.role_set)), np.float32)]
    edge_odds, group_of = [np.zeros((0, len(EDGE_NAMES)), np.float32)], [np.zeros(0, np.intp)]
    searches: Sequence[SumSearch] = ()
    for cells, own in band_cells(sheet):
        part = sheet.only(cells)
        description = _kept_descriptions.get(part) or describe(part)
        searches = description.searches if part is sheet else ()
        table = structure.with_context(description, None if labels is None else labels[cells[description.examples]])
        of_roles, groups = model.probabilities(part, description, table)
        members = np.empty(len(of_roles), np.intp)  # a cell of each group; the paper's groups are single cells
        members[groups] = np.arange(len(part))
        group_of.append(groups[own] + sum(map(len, probabilities)))
        edge_odds.append(structure.edge_odds(table)[description.group_of[members]])
        probabilities.append(of_roles)
    return Evidence(np.concatenate(probabilities), np.concatenate(edge_odds), np.concatenate(group_of), searches)
