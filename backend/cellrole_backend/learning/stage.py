"""One stage of a model: a forest that corrects an earlier opinion."""

from dataclasses import dataclass

import numpy as np

from cellrole_backend.learning.forest import Forest, Scores, Table
from cellrole_backend.learning.views import opinions_in
from cellrole_converters.roles import UNLABELLED, RoleSet


@dataclass(frozen=True, eq=False)
class Stage:
    forest: Forest
    carry: Scores  # (earlier roles, roles): how much of the earlier opinion is added to the forest's votes

    def scores(self, table: Table, teams: int = 1) -> Scores:
        """As (teams, cells, roles)."""
        return self.forest.scores(table, teams) + opinions_in(table, len(self.carry)) @ self.carry

    def probabilities(self, table: Table) -> Scores:
        return normalised(self.scores(table)[0])


def normalised(scores: Scores) -> Scores:
    positive = np.maximum(scores, np.float32(1e-6))
    probabilities: Scores = positive / positive.sum(axis=1, keepdims=True)
    return probabilities


def role_mapping(source: RoleSet, target: RoleSet) -> Scores:
    """A 1 for each role's counterpart, as (source, target). A role with none is taken for data."""
    mapping = np.zeros((len(source), len(target)), np.float32)
    for row, name, base in zip(mapping, source.names, source.bases, strict=True):
        places = (target.position(label) for label in (name, base, "data"))
        row[next((place for place in places if place != UNLABELLED), 0)] = 1
    return mapping
