"""Label Studio's rectangle results, whose coordinates are percentages of the picture."""

import math
import re
from typing import Any, NamedTuple

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.config import BOX, FIX, FIX_IMAGE, MODEL_CONTROLS, NO_TABLE, PRE_IMAGE, VERDICT
from cellrole_converters.tasks.geometry import Geometry, Rectangle

# A region that Cellrole makes has its exact range in its id, which Label Studio keeps.
_ID = re.compile(r"(?:pre|fix|cut|box|seen)[0-9]+_([A-Z0-9_]{2,25})")
SEEN = "seen"  # begins the id of a pre-label that was shown cell by cell, and not on the picture
_UNMOVED = 0.5  # pixels
_NOTES = "cellrole"  # a key of the first region's meta
CHANCE = "chance"  # a key of those notes


class Region(NamedTuple):
    """One labelled rectangle of an annotation or a prediction. `control` names the config's tag that holds it."""

    control: str
    label: str
    rectangle: Rectangle
    exact: Box | None  # the range that Cellrole made it for, unless it was moved since
    was_seen: bool  # whether it also stands for what the picture leaves out


def result_for(geometry: Geometry, control: str, name: str, box: Box, label: str) -> dict[str, Any]:
    """Write a box of the original sheet as a rectangle result.

    `name` tells the region from all others. It is the control's name or SEEN, followed by a number.
    """
    top, left, bottom, right = geometry.rectangle(box)
    width, height = geometry.columns.length, geometry.rows.length
    return {
        "id": f"{name}_{box.a1.replace(':', '_')}",
        "from_name": control,
        "to_name": PRE_IMAGE if control in MODEL_CONTROLS else FIX_IMAGE,
        "type": "rectanglelabels",
        "original_width": geometry.stated_size[0],
        "original_height": geometry.stated_size[1],
        "image_rotation": 0,
        "value": {
            "x": 100 * left / width,
            "y": 100 * top / height,
            "width": 100 * (right - left) / width,
            "height": 100 * (bottom - top) / height,
            "rotation": 0,
            "rectanglelabels": [label],
        },
    }


def region_in(geometry: Geometry, result: Any) -> Region | None:
    """Read a result, and give None for anything but a well-formed, upright rectangle with a label."""
    try:
        control, value = result["from_name"], result["value"]
        (label, *_), rotation = value["rectanglelabels"], float(value.get("rotation") or 0)
        x, y, width, height = (float(value[key]) / 100 for key in ("x", "y", "width", "height"))
    except (TypeError, KeyError, ValueError, OverflowError):
        return None
    top, bottom = sorted((y * geometry.rows.length, (y + height) * geometry.rows.length))
    left, right = sorted((x * geometry.columns.length, (x + width) * geometry.columns.length))
    is_sound = math.isfinite(top + left + bottom + right) and top < bottom and left < right and rotation % 360 == 0
    if not (is_sound and control in (*MODEL_CONTROLS, FIX, BOX) and isinstance(label, str)):
        return None
    rectangle = Rectangle(top, left, bottom, right)
    exact = _exact_box(geometry, result.get("id"), rectangle)
    return Region(control, label, rectangle, exact, bool(exact) and (control == FIX or result["id"].startswith(SEEN)))


def no_table_result() -> dict[str, Any]:
    """Write the result that says that the sheet has no table."""
    choice = {"from_name": VERDICT, "to_name": FIX_IMAGE, "type": "choices", "value": {"choices": [NO_TABLE]}}
    return {"id": VERDICT} | choice


def says_no_table(result: Any) -> bool:
    """Tell whether a result says that the sheet has no table."""
    value = result.get("value") if isinstance(result, dict) else None
    choices = value.get("choices") if isinstance(value, dict) else None
    return isinstance(choices, list) and NO_TABLE in choices


def notes_in(result: Any) -> dict[str, Any]:
    """Give what Cellrole has noted on a prediction or an annotation. Label Studio keeps it with a region."""
    metas = (each.get("meta") for each in (result if isinstance(result, list) else ()) if isinstance(each, dict))
    found = (meta.get(_NOTES) for meta in metas if isinstance(meta, dict))
    return next((notes for notes in found if isinstance(notes, dict)), {})


def with_notes(result: list[Any], notes: dict[str, Any]) -> list[Any]:
    """Give the result with these notes added to its own. One without a region has no place for them."""
    if not (result and isinstance(first := result[0], dict)):
        return result
    meta = first["meta"] if isinstance(first.get("meta"), dict) else {}
    return [first | {"meta": meta | {_NOTES: notes_in(result) | notes}}, *result[1:]]


def _exact_box(geometry: Geometry, region_id: object, rectangle: Rectangle) -> Box | None:
    match = _ID.fullmatch(region_id) if isinstance(region_id, str) else None
    try:
        box = Box.from_a1(match[1].replace("_", ":")) if match else None
    except CellroleError:
        return None
    return box if box and math.dist(geometry.rectangle(box), rectangle) < _UNMOVED else None
