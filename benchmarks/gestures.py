"""How many gestures and keys turn the pre-labels into the true roles and boxes, on the picture and with the script.

    python -m benchmarks.gestures CORPORA/forum --models by-fold --sheets 60

The sheets are drawn at random from those that the model gets wrong. Both screens get the same pre-labels and the same
correcting rectangles. On the picture, each rectangle or box takes a key and a drag, which is counted and not performed.
With the script, a simulated annotator performs each step in Chromium. It takes a suggestion only if all of it is
right, and does not know beforehand which role the right button gives. Neither count includes scrolling or Submit.
It also gives the seconds from a change until the panel shows the new tables.
"""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.folds import held_out, parser_for, report
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.blocks import correcting_blocks
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import DEFAULT_ROLES, OTHER, UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.task import MAX_WHOLE_CELLS
from tests.harness.browser import Screen, screen
from tests.harness.rig import Rig, Server

MOST_STEPS = 60
WORTH_A_KEY = 2  # further places for one role, from which the role's key is switched on
# The roles and boxes after the offer, after removing each table, and after each listed reading.
OUTCOMES = """({ labels, offer, advisor }, tables) => [
    offer?.marking(),
    ...tables.map(table => labels.withoutTable(table)),
    ...advisor.readings.suggestions.map(each => labels.changed(each)),
].map(marking => marking && [[...new labels.constructor(labels.cells, marking).roles], marking.tables])"""

# How long the panel waits after each change, in seconds.
WATCH_PANEL = """editor => {
    const { results } = editor.advisor, { setBusy, show } = results;
    editor.waits = [];
    results.setBusy = () => { results.since = performance.now(); setBusy.call(results); };
    results.show = (...all) => {
        show.apply(results, all);
        editor.waits.push((performance.now() - results.since) / 1000);
    };
}"""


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
    """Takes what is offered or listed where it is right, and otherwise corrects the first wrong place by hand."""

    def __init__(self, browser: Screen, case: Case) -> None:
        self.browser, self.case, self.steps, self._key = browser, case, 0, ""

    def correct(self) -> bool:
        """Tell whether the true roles and boxes were reached."""
        case, browser, painted = self.case, self.browser, set()
        if case.after_no_table(self._roles()) is not None:
            self._press("n")
        while self.steps < MOST_STEPS:
            browser.wait_for_advice()
            roles, missing = self._roles(), sorted(case.boxes - set(browser.shown_tables()))
            blocks = correcting_blocks(case.sheet, roles, case.roles)
            blocks = [
                (box, role) for box, role in blocks if (case.wrong(roles) & (case.roles == role))[self._in(box)].any()
            ]
            if not blocks and not missing:
                return True
            if self._take_suggestion(roles, len(blocks) + len(missing)):
                self.steps += 1
            elif again := [box for box in missing if blocks and blocks[0] in painted and overlap(box, blocks[0][0])]:
                self._correct_box(again[0])  # or the cells would go to the wrong table once more
            elif blocks:
                painted.add(blocks[0])
                self._correct_cells(*blocks[0], sum(role == blocks[0][1] for _, role in blocks[1:]))
            else:
                self._correct_box(missing[0])
        return False

    def _in(self, box: Box) -> np.ndarray:
        return self.case.sheet.cells_in(Box(*box))

    def _roles(self) -> CellRoles:
        return np.array(self.browser.editor.evaluate("editor => [...editor.labels.roles]"), np.int8)

    def _press(self, key: str) -> None:
        self.browser.press(key)
        self.steps += 1

    def _take_suggestion(self, roles: CellRoles, places: int) -> bool:
        """Take the one that leaves the fewest wrong places, if it makes nothing wrong. A box's cross counts as one."""
        case, browser, tables = self.case, self.browser, self.browser.shown_tables()
        actions = [partial(browser.press, "Enter"), *(partial(browser.remove_table, table) for table in tables)]
        actions += [button.click for button in browser.editor.locator(".readings button").all()]
        best = None
        for action, outcome in zip(actions, browser.editor.evaluate(OUTCOMES, tables), strict=True):
            if outcome:
                after, boxes = np.array(outcome[0], np.int8), {Box(*box) for box in outcome[1]}
                is_right = not (case.wrong(after) & (after != roles)).any() and case.boxes & set(tables) <= boxes
                left = len(correcting_blocks(case.sheet, after, case.roles)) + len(case.boxes - boxes)
                if is_right and left < places:
                    best, places = action, left
        if best:
            best()
        return best is not None

    def _correct_cells(self, box: Box, role: int, further: int) -> None:
        key = str(role + 1)
        if further >= WORTH_A_KEY or key == self._key:
            self._switch_on(key)
        self._unfold(box)
        self.browser.select(box.a1, button="left" if key == self._key else "right")
        self.steps += 1
        if (self._roles()[self._in(box)] != role).any():
            self._press(key)

    def _correct_box(self, box: Box) -> None:
        grips = [
            (table, 1, (box.bottom - 1, box.right - 1)) for table in self.browser.shown_tables() if table[:2] == box[:2]
        ]
        grips += [(table, 0, box[:2]) for table in self.browser.shown_tables() if table[2:] == box[2:]]
        self._unfold(box)
        self.steps += 1
        if grips:
            return self.browser.drag_grip(*grips[0])
        if self._key:
            self._switch_on("t")
        self.browser.select(box.a1)
        return None if self._key else self._press("t")

    def _switch_on(self, key: str) -> None:
        if key != self._key:
            if self.browser.editor.evaluate("editor => editor.selection.length"):
                self._press("Escape")
            self._press(key)
            self._key = key

    def _unfold(self, box: Box) -> None:
        """Open the folds that the box ends in."""
        for start, stop in self.browser.editor.evaluate("editor => editor.folds"):
            if start < box.top < stop or start < box.bottom < stop:
                self.browser.page.mouse.click(*self.browser.centre(start, None))
                self.steps += 1


Result = tuple[int, int, bool, list[float]]


def measure(rig: Rig, browser: Screen, case: Case) -> Result:
    task = sheet_task("sheet", Random().randbytes(32).hex(), case.sheet)
    rig.tasks.create([task])
    browser.open_link(rig.project, max(stamp.id for stamp in rig.tasks.stamps()))
    annotator = Annotator(browser, case)
    browser.wait_for_advice()
    browser.editor.evaluate(WATCH_PANEL)
    is_reached = annotator.correct()
    return steps_on_the_picture(case), annotator.steps, is_reached, browser.editor.evaluate("editor => editor.waits")


def figures(results: list[Result]) -> dict[str, float]:
    picture, script, reached = (sum(result[at] for result in results) for at in range(3))
    waits = np.percentile([wait for *_, waits in results for wait in waits], (50, 95)).tolist()
    steps = {"picture": picture, "script": script, "ratio": script / picture, "reached": reached}
    return steps | dict(zip(("panel_median", "panel_95"), waits, strict=True))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sheets", type=int, default=20)
    options = parser.parse_args()
    sheets = list(held_out(load_corpus(options.corpus), options.models))
    Random(0).shuffle(sheets)
    cases = ((fold, Case.of(each, model)) for fold, model, each in sheets if len(each.sheet) <= MAX_WHOLE_CELLS)
    chosen = list(islice(((fold, case) for fold, case in cases if steps_on_the_picture(case)), options.sheets))
    results = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch) / "label-studio").start() as server,
        screen(server.url) as browser,
    ):
        browser.log_in(server.local.username, server.local.password)
        for fold in sorted({fold for fold, _ in chosen}):
            with Rig(server, Path(scratch, str(fold)), {}) as rig:
                options.models[fold].save(model_file := Path(scratch, f"{fold}.model"))
                rig.recipe = Recipe(model_file=str(model_file))
                rig.start()
                for case in (case for own, case in chosen if own == fold):
                    results.append((fold, measure(rig, browser, case)))
                    print(f"Fold {fold}: picture, script, reached = {results[-1][1][:3]}", flush=True)
    report("Gestures and keys", results, figures)
