"""What a model suggests to someone who is correcting a sheet: what follows from their work, and other readings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.edges import NO_TABLE, tables_of_cells
from cellrole_backend.learning.evidence import gather_evidence
from cellrole_backend.learning.forest import Scores
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.counterparts import counterparts
from cellrole_backend.structure.reading import Choice, choose, other_boxes
from cellrole_converters.features.grid import run_starts
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices, Sheet

MOST_READINGS = 5
_FEWEST_TRIED, _MOST_TRIED, _TRIED_CELLS = 3, 10, 60_000  # guesses, each of which takes a reading of all the cells
_CELLS_A_TABLE = 200  # that take as long to read
_WIDEST_GAP = 2  # blank rows between a table and its names
_LEAST_CHANCE = 0.003
# How often a guess proves right, against what the model says. Those about cells outside the tables have 1.
_BOX_WEIGHT, _ROW_WEIGHT, _COLUMN_WEIGHT = 0.6, 0.5, 0.3


class Change(NamedTuple):
    """What a suggestion would do to the sheet as it is shown."""

    roles: CellRoles  # the new one of each cell that changes, and UNLABELLED for the others
    removed: list[Box]
    added: list[Box]

    def __bool__(self) -> bool:
        return bool(self.removed or self.added or (self.roles != UNLABELLED).any())


class _Guess(NamedTuple):
    """A close call, taken the other way: some boxes, or a role for some cells."""

    chance: float
    place: Box
    boxes: Sequence[Box] = ()
    cells: Indices = np.zeros(0, np.intp)
    role: int = UNLABELLED


class Suggester:
    """Reads a sheet again within a person's corrections. `shown` has all its labels, and `said` those corrections."""

    def __init__(self, model: Model, sheet: Sheet, shown: Labels, said: Labels) -> None:
        self._model, self._sheet, self._said, self._boxes = model, sheet, said, sheet.shrunk(shown.boxes)
        self._roles, self._given = (each.roles(sheet, model.role_set) for each in (shown, said))
        evidence = gather_evidence(model, sheet)
        self.chances: Scores = evidence.probabilities[evidence.group_of]  # the model's own, as (cells, roles)
        self._alone = choose(model, sheet, evidence, np.full_like(self._given, UNLABELLED), ())
        self._now = self._read(self._given, said.boxes) if said else self._alone

    def following(self) -> Change:
        """Give what the model reads differently because of the corrections, with those repeated in like places."""
        given, before = self._given.copy(), self._alone.roles
        for role in np.unique(given[given != UNLABELLED]).tolist():
            like = self._like(np.flatnonzero((self._given == role) & (before != role)), role)
            given[like[self._roles[like] != role]] = role
        is_same = (given == self._given).all()
        return self._change(self._alone, self._now if is_same else self._read(given, self._said.boxes))

    def other_readings(self, place: Box | None = None) -> list[Change]:
        """Give the likeliest other readings of a place, or of any part of the sheet."""
        guesses = (
            each for each in (*self._other_boxes(), *self._other_roles()) if not place or overlap(place, each.place)
        )
        size = len(self._sheet) + _CELLS_A_TABLE * len(self._boxes)
        count = int(np.clip(_TRIED_CELLS // size, _FEWEST_TRIED, _MOST_TRIED))
        tried = islice(self._with_their_like(sorted(guesses, key=lambda guess: -guess.chance)), count)
        return list(islice(self._distinct(tried), MOST_READINGS))

    def _like(self, cells: Indices, role: int) -> Indices:
        found = counterparts(self._sheet, self._alone, cells, self.chances[:, role])
        return np.asarray(found[self._given[found] == UNLABELLED])

    def _with_their_like(self, guesses: Sequence[_Guess]) -> Iterator[_Guess]:
        """Put before a guess about a row the same guess about all like rows, which then need none of their own."""
        covered = set[tuple[int, int]]()
        for guess in guesses:
            if len(guess.cells) and (int(guess.cells[0]), guess.role) in covered:
                continue
            if guess.place.bottom - guess.place.top == 1 and len(guess.cells):
                cells = np.union1d(guess.cells, self._like(guess.cells, guess.role))
                if len(cells) > len(guess.cells):
                    covered.update((cell, guess.role) for cell in cells.tolist())
                    yield guess._replace(cells=cells)
            yield guess

    def _read(self, given: CellRoles, drawn: Sequence[Box]) -> Choice:
        """A row of names that the model would make a table by itself goes to the table right below it."""
        model, sheet = self._model, self._sheet
        evidence = gather_evidence(model, sheet, model.role_set.to_base(given))
        choice, joined = choose(model, sheet, evidence, given, drawn), []
        for box in choice.boxes.keys() - {*drawn, *self._alone.boxes}:
            below = box._replace(top=box.bottom, bottom=box.bottom + _WIDEST_GAP + 1)
            if box.bottom - box.top == 1 and (tables := [each for each in choice.boxes if overlap(each, below)]):
                joined.append(_around([box, *tables]))
        return choose(model, sheet, evidence, given, [*drawn, *joined]) if joined else choice

    def _change(self, before: Choice, after: Choice) -> Change:
        """Only what differs between the two counts, so that nothing undoes what a template has settled."""
        is_new = (after.roles != before.roles) & (after.roles != self._roles) & (self._given == UNLABELLED)
        added = sorted(after.boxes.keys() - before.boxes.keys() - {*self._boxes})
        gone = before.boxes.keys() - after.boxes.keys()
        removed = [box for box in self._boxes if box in gone or any(overlap(box, other) for other in added)]
        return Change(np.where(is_new, after.roles, np.int8(UNLABELLED)), removed, added)

    def _distinct(self, guesses: Iterable[_Guess]) -> Iterator[Change]:
        seen = set()
        for _, place, boxes, cells, role in guesses:
            given = self._given.copy()
            given[cells] = role
            drawn = [box for box in self._said.boxes if not overlap(box, place)]
            change = self._change(self._now, self._read(given, [*drawn, *boxes]))
            if change and (key := (change.roles.tobytes(), *change.added, None, *change.removed)) not in seen:
                seen.add(key)
                yield change

    def _other_boxes(self) -> Iterator[_Guess]:
        for replaced, boxes, chance in other_boxes(self._now.boxes):
            place = _around([*replaced, *boxes])
            if not any(overlap(place, box) for box in self._said.boxes):
                yield _Guess(chance * _BOX_WEIGHT, place, boxes)

    def _other_roles(self) -> Iterator[_Guess]:
        """Each guess is about a run of cells in one row or column, which have one role and lie in one table or none."""
        sheet, evidence = self._sheet, self._now.evidence
        chances = evidence.probabilities[evidence.group_of]
        chances[np.arange(len(sheet)), self._roles] = 0
        table_of = tables_of_cells(sheet, self._boxes)
        by_row, by_column = np.arange(len(sheet)), np.argsort(sheet.columns, kind="stable")
        for cells, lines, weight in ((by_row, sheet.rows, _ROW_WEIGHT), (by_column, sheet.columns, _COLUMN_WEIGHT)):
            begins = [run_starts(each[cells]) for each in (lines, table_of, self._roles, self._given)]
            starts = np.flatnonzero(np.any(begins, axis=0))
            runs: list[Indices] = np.split(cells, starts[1:])
            means = np.add.reduceat(chances[cells], starts) / np.diff(starts, append=len(sheet))[:, None]
            means *= np.where((table_of[cells[starts]] != NO_TABLE) | (cells is by_column), weight, 1)[:, None]
            for run, role in zip(*np.nonzero(means > _LEAST_CHANCE), strict=True):
                yield _Guess(float(means[run, role]), sheet.box_around(runs[run]), (), runs[run], int(role))


def _around(boxes: Sequence[Box]) -> Box:
    corners = np.array(boxes)
    return Box(*corners[:, :2].min(axis=0).tolist(), *corners[:, 2:].max(axis=0).tolist())
