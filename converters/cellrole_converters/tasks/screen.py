"""What the script of the labelling screen is given, and what it gives back.

The script knows no rectangles. It edits one text, the JSON of a `Marking`, and this module turns stored results into
that text and back. It runs inside Label Studio, where only NumPy and lxml can be counted on.
"""

import json
import re
from typing import Any, NamedTuple, Self

import numpy as np

from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange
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
from cellrole_converters.tasks.regions import in_place, read_regions
from cellrole_converters.tasks.results import SEEN, no_table_result, result_for
from cellrole_converters.tasks.task import Task
from cellrole_converters.writers.tints import role_tints

MARKING = "cellrole"  # the name of the text field that the script edits
_SHORTEST_FOLD = 20  # rows; the picture folds fewer, but only to save room
_DARKEST_TINT = 160  # black text is legible on this brightness, of 255
_HEX_COLOUR = re.compile("#([0-9a-fA-F]{6})")

Results = list[dict[str, Any]]


class Marking(NamedTuple):
    """An annotation as the screen shows it. All ranges are on the original sheet."""

    prelabels: list[LabelledRange]
    corrections: list[LabelledRange]
    predicted_tables: list[Box]
    tables: list[Box]
    no_table: bool

    @classmethod
    def of_annotation(cls, task: Task, result: Results, role_set: RoleSet) -> Self:
        """Read the rectangles of a stored annotation or draft."""
        reading = read_regions(task, result, role_set)
        return cls(reading.predicted, reading.corrected, reading.predicted_tables, reading.tables, reading.no_table)

    @classmethod
    def of_prediction(cls, task: Task, result: Results, role_set: RoleSet) -> Self:
        """Read a prediction whole, or by its rectangles if it has no more or the roles have changed."""
        whole = whole_prediction(result)
        if whole is None or not {label for _, label in whole.ranges} <= set(role_set.names):
            return cls.of_annotation(task, result, role_set)
        return cls(whole.ranges, [], whole.tables, whole.tables, no_table=False)

    @classmethod
    def of_field(cls, field: dict[str, Any]) -> Self:
        """Read the text field that the script sent."""
        try:
            fields = json.loads(field["value"]["text"][0])
            prelabels, corrections = (
                [LabelledRange(_box(box), str(label)) for box, label in fields[name]]
                for name in ("prelabels", "corrections")
            )
            predicted_tables, tables = ([*map(_box, fields[name])] for name in ("predicted_tables", "tables"))
            return cls(prelabels, corrections, predicted_tables, tables, fields["no_table"] is True)
        except (TypeError, LookupError, ValueError):
            raise CellroleError("the screen sent labels that cannot be read; reload the page") from None

    def as_regions(self, task: Task) -> Results:
        """Give the rectangles that `read_regions` reads as this very marking."""
        layers = (
            (PRE, SEEN, self.prelabels),
            (CUT, CUT, [(box, TABLE) for box in self.predicted_tables]),
            (FIX, FIX, self.corrections),
            (BOX, BOX, [(box, TABLE) for box in self.tables if not self.no_table]),
        )
        regions = [
            result_for(task.geometry, control, f"{name}{at}", box, label)
            for control, name, ranges in layers
            for at, (box, label) in enumerate(ranges)
        ]
        return [*regions, no_table_result()] if self.no_table else regions


def for_the_script(marking: Marking, result: Any) -> Results:
    """Give `result` with `marking` in place of Cellrole's regions. What a team's own controls hold stays."""
    results = result if isinstance(result, list) else []
    others = [each for each in results if isinstance(each, dict) and each.get("from_name") not in CONTROLS]
    field = {"id": MARKING, "from_name": MARKING, "to_name": FIX_IMAGE, "type": "textarea"}
    return [field | {"value": {"text": [json.dumps(marking._asdict())]}}, *others] if any(marking) else others


def has_marking(result: Any) -> bool:
    """Tell whether an annotation's result comes from the script."""
    return isinstance(result, list) and any(map(_is_marking, result))


def from_the_script(task: Task, result: Results) -> Results:
    """Undo `for_the_script`."""
    parts = (Marking.of_field(each).as_regions(task) if _is_marking(each) else [each] for each in result)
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
        "texts": [showable(text) for text in sheet.texts.tolist()],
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
    }


def _is_marking(result: Any) -> bool:
    return isinstance(result, dict) and result.get("from_name") == MARKING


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
