"""How many gestures and keys turn the pre-labels into the true roles and boxes, on the picture and with the script.

    python -m benchmarks.gestures CORPORA/office --models by-fold

The sheets are drawn at random from those that the model gets wrong. Both screens get the same pre-labels and the same
correcting rectangles. On the picture, each rectangle or box takes a key and a drag, which is counted and not performed.
With the script, a simulated annotator performs each step in Chromium. Neither count includes scrolling or Submit.
"""

import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.folds import held_out, parser_for, report
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_converters.blocks import correcting_blocks
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, OTHER, UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import MAX_WHOLE_CELLS, open_task
from tests.harness.browser import Screen, screen
from tests.harness.rig import Rig, Server

MOST_PASSES = 3


class Case(NamedTuple):
    sheet: Sheet
    model: Model
    roles: CellRoles
    boxes: set[Box]

    @classmethod
    def of(cls, labelled: LabelledSheet, model: Model) -> "Case":
        sheet = labelled.sheet
        boxes = set(sheet.shrunk(labelled.labels.boxes))
        return cls(sheet, model, labelled.labels.roles(sheet, DEFAULT_ROLES), boxes)

    def wrong(self, roles: CellRoles) -> np.ndarray:
        return (roles != self.roles) & (self.roles != UNLABELLED)

    def after_no_table(self, roles: CellRoles) -> CellRoles | None:
        after = np.where(DEFAULT_ROLES.in_tables[roles], np.int8(OTHER), roles)
        return after if not self.boxes and (after != roles).any() else None


def steps_on_the_picture(case: Case) -> int:
    """Only the boxes that the true roles do not bring about are drawn, although the picture did not show which."""
    roles = read_structure(case.model, case.sheet).roles
    without_table = case.after_no_table(roles)
    blocks = correcting_blocks(case.sheet, roles if without_table is None else without_table, case.roles)
    found = read_structure(case.model, case.sheet, Labels.of_cells(case.sheet, case.roles, DEFAULT_ROLES)).boxes
    return (without_table is not None) + 2 * (len(blocks) + len(case.boxes - set(found)))


class Annotator:
    """Uses the right button and the grips where they do the job, and takes an offer of like rows if it is right."""

    def __init__(self, browser: Screen, case: Case) -> None:
        self.browser, self.case, self.steps, self._key = browser, case, 0, ""

    def correct(self) -> bool:
        """Tell whether the true roles and boxes were reached."""
        case = self.case
        if case.after_no_table(self._roles()) is not None:
            self._press("n")
        for _ in range(MOST_PASSES):
            for box, role in correcting_blocks(case.sheet, self._roles(), case.roles):
                cells = case.sheet.cells_in(box)
                if (case.wrong(self._roles()) & (case.roles == role))[cells].any():
                    self._correct_cells(box, role)
                    self._consider_offer(role)
        for box in sorted(case.boxes):
            if box not in self.browser.shown_tables():
                self._correct_box(box)
        return not case.wrong(self._roles()).any() and case.boxes <= set(self.browser.shown_tables())

    def _roles(self) -> CellRoles:
        return np.array(self.browser.editor.evaluate("editor => [...editor.labels.roles]"), np.int8)

    def _press(self, key: str) -> None:
        self.browser.press(key)
        self.steps += 1

    def _correct_cells(self, box: Box, role: int) -> None:
        is_swap = self.browser.editor.evaluate("(editor, box) => editor.labels.swappedRole([box])", box) == role
        self._prepare(box, "" if is_swap else str(role + 1))
        self.browser.select(box.a1, button="right" if is_swap else "left")

    def _correct_box(self, box: Box) -> None:
        grips = [
            (table, 1, (box.bottom - 1, box.right - 1)) for table in self.browser.shown_tables() if table[:2] == box[:2]
        ]
        grips += [(table, 0, box[:2]) for table in self.browser.shown_tables() if table[2:] == box[2:]]
        self._prepare(box, "" if grips else "t")
        if grips:
            self.browser.drag_grip(*grips[0])
        else:
            self.browser.select(box.a1)

    def _prepare(self, box: Box, key: str) -> None:
        """Open the folds that the box ends in, press the key unless it is on, and count the drag that follows."""
        for start, stop in self.browser.editor.evaluate("editor => editor.folds"):
            if start < box.top < stop or start < box.bottom < stop:
                self.browser.page.mouse.click(*self.browser.centre(start, None))
                self.steps += 1
        if key not in ("", self._key):
            self._press(key)
            self._key = key
        self.steps += 1

    def _consider_offer(self, role: int) -> None:
        offered = self.browser.editor.evaluate("editor => editor.offer?.boxes ?? []")
        if offered and all((self.case.roles[self.case.sheet.cells_in(Box(*box))] == role).all() for box in offered):
            self._press("Enter")


def measure(rig: Rig, browser: Screen, case: Case) -> tuple[int, int, bool]:
    task = sheet_task("sheet", Random().randbytes(32).hex(), case.sheet)
    result = prediction_for(open_task(task["data"]), read_structure(case.model, case.sheet))
    rig.tasks.create([task | {"predictions": [{"result": result}]}])
    browser.open_link(rig.project, max(stamp.id for stamp in rig.tasks.stamps()))
    annotator = Annotator(browser, case)
    is_reached = annotator.correct()
    return steps_on_the_picture(case), annotator.steps, is_reached


def figures(results: list[tuple[int, int, bool]]) -> dict[str, float]:
    picture, script, reached = map(sum, zip(*results, strict=True))
    return {"picture": picture, "script": script, "ratio": script / picture, "reached": reached}


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sheets", type=int, default=20)
    options = parser.parse_args()
    sheets = list(held_out(load_corpus(options.corpus), options.models))
    Random(0).shuffle(sheets)
    cases = ((fold, Case.of(each, model)) for fold, model, each in sheets if len(each.sheet) <= MAX_WHOLE_CELLS)
    results = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch) / "label-studio").start() as server,
        Rig(server, Path(scratch), {}) as rig,
        screen(server.url) as browser,
    ):
        browser.log_in(server.local.username, server.local.password)
        for fold, case in cases:
            if len(results) < options.sheets and steps_on_the_picture(case):
                results.append((fold, measure(rig, browser, case)))
                print(f"Fold {fold}: picture, script, reached = {results[-1][1]}", flush=True)
    report("Gestures and keys", results, figures)
