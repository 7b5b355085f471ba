"""Sheets and drags for the tests of tasks."""

import json
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import numpy as np

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.sheet import Style
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import make_task, open_task


def data_of(sheet):
    return json.loads(json.dumps(make_task(sheet, "book.xlsx", "0" * 64)))["data"]


def task_of(sheet):
    return open_task(data_of(sheet))


def predicted(task, roles, tables=(), confidence=1.0):
    """The prediction of a model that gives these roles, and tables with these ranges."""
    found = [SimpleNamespace(box=Box.from_a1(a1), confidence=0.5) for a1 in tables]
    confidences = np.broadcast_to(np.float32(confidence), len(roles))
    structure = Structure(DEFAULT_ROLES, roles, confidences, found, [], [], np.zeros(len(roles), bool))
    return json.loads(json.dumps(prediction_for(task, structure)))


def records(count):
    random = Random(count)
    rows = ([f"item {number}", random.uniform(100, 999), random.uniform(100, 999)] for number in range(count))
    return [["Name", "Cost", "Price"], *([name, round(cost, 2), round(price, 2)] for name, cost, price in rows)]


def irregular(count):
    """Every third row is a group header, so nothing folds."""
    return [row if number % 3 else ["Group"] for number, row in enumerate(records(count), 1)]


def styled(sheet, a1, **look):
    style_ids = sheet.style_ids.copy()
    style_ids[sheet.cells_in(Box.from_a1(a1))] = len(sheet.styles)
    return replace(sheet, style_ids=style_ids, styles=(*sheet.styles, Style(**look)))


def merges(*ranges):
    return np.array([Box.from_a1(a1) for a1 in ranges], np.int32)


def drag(task, cells, label, inset=5, control="fix", **pixels):
    """A rectangle from inside the first cell to inside the last. `pixels` overrides its edges."""
    top, left, bottom, right = task.geometry.rectangle(Box.from_a1(cells))
    edges = {"top": top + inset, "left": left + inset, "bottom": bottom - inset, "right": right - inset} | pixels
    across, down = 100 / task.geometry.columns.length, 100 / task.geometry.rows.length
    value = {
        "x": edges["left"] * across,
        "y": edges["top"] * down,
        "width": (edges["right"] - edges["left"]) * across,
        "height": (edges["bottom"] - edges["top"]) * down,
        "rectanglelabels": [label],
    }
    return {"id": "Gx3c7p08Lu", "from_name": control, "type": "rectanglelabels", "value": value}
