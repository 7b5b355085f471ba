"""What the script of the labelling screen is given, and what it gives back.

The script knows no rectangles. It edits one text, the JSON of a `Marking`, and this module turns stored results into
that text and back. It runs inside Label Studio, where only NumPy and lxml can be counted on.
"""

import json
import re
from typing import Any

import numpy as np

from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.roles import DEFAULT_NAMES, TABLE, RoleSet
from cellrole_converters.sheet import Kind, Style
from cellrole_converters.tasks.config import BOX, CONTROLS, CUT, FIX, FIX_IMAGE, PRE, role_looks, roles_in
from cellrole_converters.tasks.excerpt import Omissions
from cellrole_converters.tasks.folding import SHORT_SHEET
from cellrole_converters.tasks.geometry import Axis, Band
from cellrole_converters.tasks.lettering import showable
from cellrole_converters.tasks.picture import brightness
from cellrole_converters.tasks.prediction import whole_prediction
from cellrole_converters.tasks.regions import Marking, in_place, read_regions
from cellrole_converters.tasks.results import CHANCE, SEEN, no_table_result, result_for, with_notes
from cellrole_converters.tasks.task import Task
from cellrole_converters.writers.tints import role_tints

MARKING = "cellrole"  # the name of the text field that the script edits
_SHORTEST_FOLD = 20  # rows; the picture folds fewer, but only to save room
_LONGEST_TEXT = 32_767  # characters, as in a cell of Excel
_DARKEST_TINT = 160  # black text is legible on this brightness, of 255
_HEX_COLOUR = re.compile("#([0-9a-fA-F]{6})")

Results = list[dict[str, Any]]


def marking_of_prediction(task: Task, result: Results, role_set: RoleSet) -> Marking:
    """Read a prediction whole, or by its rectangles if it has no more or the roles have changed."""
    whole = whole_prediction(result)
    if whole is None or not {label for _, label in whole.labels.ranges} <= set(role_set.names):
        return read_regions(task, result, role_set)
    return Marking(whole.labels, Labels([], whole.labels.boxes), chance=whole.chance)


def for_the_script(marking: Marking, result: Any) -> Results:
    """Give `result` with `marking` in place of Cellrole's regions. What a team's own controls hold stays."""
    results = result if isinstance(result, list) else []
    others = [each for each in results if isinstance(each, dict) and each.get("from_name") not in CONTROLS]
    return [marking_field(marking_text(marking)), *others] if marking.shown or marking.given else others


def marking_text(marking: Marking) -> str:
    """Write the text that the script edits."""
    shown, given, _, chance = marking
    fields = {"prelabels": shown.ranges, "corrections": given.ranges, "predicted_tables": shown.boxes}
    return json.dumps(fields | {"tables": given.boxes, "no_table": given.no_table, CHANCE: chance})


def marking_field(text: str) -> dict[str, Any]:
    """Give the part of a result that holds this text."""
    return {"id": MARKING, "from_name": MARKING, "to_name": FIX_IMAGE, "type": "textarea", "value": {"text": [text]}}


def has_marking(result: Any) -> bool:
    """Tell whether an annotation's result comes from the script."""
    return isinstance(result, list) and any(map(_is_marking, result))


def from_the_script(task: Task, result: Results) -> Results:
    """Undo `for_the_script`."""
    parts = (_regions_of(task, _marking_in(each)) if _is_marking(each) else [each] for each in result)
    return [region for part in parts for region in part]


def sheet_view(task: Task, config: str, prediction: Any) -> dict[str, Any]:
    """Give the sheet, the project's roles, and what the model doubts."""
    sheet, whole, role_set = in_place(task), whole_prediction(prediction), roles_in(config)
    style_ids, used = np.unique(sheet.style_ids, return_inverse=True)
    sized = task.omitted_columns.to_original(np.array([*sheet.column_widths], np.int32))
    looks = zip(
        role_set.names,
        role_set.bases,
        role_looks(config),
        role_tints(role_set),
        role_set.in_tables.tolist(),
        strict=True,
    )
    may_fold = not task.complete or len(np.unique(sheet.rows)) > SHORT_SHEET  # the picture also folds wide sheets
    folds = task.geometry.rows.bands.spans(Band.ALIKE) if may_fold else []
    return {
        "file": task.file,
        "name": sheet.name,
        "rows": sheet.rows.tolist(),
        "columns": sheet.columns.tolist(),
        "texts": [showable(text, _LONGEST_TEXT) for text in sheet.texts.tolist()],
        "isValue": (sheet.kinds != Kind.TEXT).astype(int).tolist() if sheet.kinds.any() else None,
        "styleIds": used.tolist(),
        "styles": [_style_view(sheet.styles[style_id]) for style_id in style_ids.tolist()],
        "merges": sheet.merges.tolist(),
        "widths": dict(zip(sized.tolist(), sheet.column_widths.values(), strict=True)),
        "folds": [(start, stop) for start, stop in folds if stop - start >= _SHORTEST_FOLD],
        "rowAxis": _axis_view(task.geometry.rows, task.omitted_rows, sheet.hidden_rows),
        "columnAxis": _axis_view(task.geometry.columns, task.omitted_columns, sheet.hidden_columns),
        "roles": [
            {"name": name, "base": base, "key": key, "colour": _pale(colour, tint), "inTable": in_table}
            for name, base, (colour, key), tint, in_table in looks
        ],
        "roleOf": {name: role_set.position(name) for name in DEFAULT_NAMES},
        "doubtedCells": whole.doubted_cells if whole else [],
        "doubtedTables": whole.doubted_tables if whole else [],
        "assistant": whole.assistant if whole else "",
    }


def _is_marking(result: Any) -> bool:
    return isinstance(result, dict) and result.get("from_name") == MARKING


def _marking_in(field: dict[str, Any]) -> Marking:
    try:
        fields = json.loads(field["value"]["text"][0])
        prelabels, corrections = (
            [LabelledRange(_box(box), str(label)) for box, label in fields[name]]
            for name in ("prelabels", "corrections")
        )
        predicted_tables, tables = ([*map(_box, fields[name])] for name in ("predicted_tables", "tables"))
        given = Labels(corrections, tables, fields["no_table"] is True)
        return Marking(Labels(prelabels, predicted_tables), given, len(corrections), fields.get(CHANCE))
    except (TypeError, LookupError, ValueError):
        raise CellroleError("the screen sent labels that cannot be read; reload the page") from None


def _regions_of(task: Task, marking: Marking) -> Results:
    """Give the rectangles that `read_regions` reads as this very marking."""
    shown, given, _, chance = marking
    layers = (
        (PRE, SEEN, shown.ranges),
        (CUT, CUT, [(box, TABLE) for box in shown.boxes]),
        (FIX, FIX, given.ranges),
        (BOX, BOX, [(box, TABLE) for box in given.boxes if not given.no_table]),
    )
    regions = [
        result_for(task.geometry, control, f"{name}{at}", box, label)
        for control, name, ranges in layers
        for at, (box, label) in enumerate(ranges)
    ]
    regions += [no_table_result()] if given.no_table else []
    return regions if chance is None else with_notes(regions, {CHANCE: chance})


def _box(edges: list[int]) -> Box:
    box = Box(*map(int, edges))
    if not (0 <= box.top < box.bottom <= MAX_ROWS and 0 <= box.left < box.right <= MAX_COLUMNS):
        raise ValueError
    return box


def _axis_view(axis: Axis, omitted: Omissions, hidden: Any) -> dict[str, Any]:
    return {
        "end": int(axis.bands.edges[-1]),
        "absent": omitted.spans.tolist(),
        "hidden": omitted.to_original(hidden).tolist(),
    }


def _style_view(style: Style) -> dict[str, Any]:
    names = ("size", "bold", "italic", "underline", "strike", "fill", "horizontal", "indent", "wrap")
    borders = [style.border_top, style.border_right, style.border_bottom, style.border_left]
    return {name: getattr(style, name) for name in names} | {"borders": borders}


def _pale(colour: str, default: str) -> str:
    """Give a team's colour, mixed with as much white as black text on it needs."""
    digits = match[1] if (match := _HEX_COLOUR.fullmatch(colour)) else default
    white = max(0.0, _DARKEST_TINT - brightness(digits)) / max(255 - brightness(digits), 1)
    return "#" + bytes(round(channel + (255 - channel) * white) for channel in bytes.fromhex(digits)).hex()
