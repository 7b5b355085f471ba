"""A sheet as a self-contained Label Studio task, and back."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.features.content import Form
from cellrole_converters.features.koci import koci_features
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.tasks.excerpt import NOTHING, Omissions, excerpt, sample_rows
from cellrole_converters.tasks.folding import fold_columns, fold_rows
from cellrole_converters.tasks.geometry import FULL_SIZE_AREA, Band, Geometry
from cellrole_converters.tasks.layout import Layout
from cellrole_converters.tasks.likeness import CellSigns, row_differences
from cellrole_converters.tasks.payload import Payload, decode, encode, pack_features
from cellrole_converters.tasks.picture import draw

MAX_TASK_BYTES = 1_900_000
MAX_SHOWN_ROWS = 300
MAX_SHOWN_COLUMNS = 256
MAX_SHOWN_CELLS = 20_000  # rows times columns, whether empty or not
MAX_PICTURE_SIDE = 16_000  # pixels
MAX_PICTURE_AREA = 4 * FULL_SIZE_AREA
MAX_WHOLE_CELLS = 50_000  # a larger sheet's task carries only a sample of its like rows
MAX_TASK_CELLS = 250_000
_SAMPLED_CELLS = 5_000
_EXCERPT_TEXT = 500  # characters of a cell
_FEWEST_BANDS = 12
_KEPT_PERCENT = 80  # of the rows or columns, each time that the picture must shrink
_STATUS = "Check the pre-labels, correct what is wrong, and submit."


@dataclass(frozen=True, eq=False)
class Task(Payload):
    """An opened task, which is its payload with the name and the hash of the file that it was made from."""

    file: str
    sha256: str


def make_task(sheet: Sheet, file: str, sha256: str) -> dict[str, Any]:
    """Make the JSON of a sheet's task. The picture and the payload shrink until they fit MAX_TASK_BYTES."""
    if not len(sheet):
        raise CellroleError(f"{file}: the sheet {sheet.name!r} is empty")
    data = {"file": file, "sheet": sheet.name, "sha256": sha256, "status": _STATUS, "entropy": 0.0, "round": 0}
    for layout in _layouts(sheet):
        data |= {"grid": draw(layout), "halved": "yes" if layout.geometry.is_halved else ""}
        for payload in filter(None, _encoded(_payloads(sheet, layout.geometry))):
            task = {"data": data | {"payload": payload}}
            if len(json.dumps(task)) <= MAX_TASK_BYTES:
                return task
    raise CellroleError(f"{file}: no part of the sheet {sheet.name!r} fits a task of {MAX_TASK_BYTES:,} bytes")


def open_task(data: Mapping[str, Any]) -> Task:
    """Read a task from its `data`. Its picture is not needed."""
    payload = decode(data.get("payload") if isinstance(data, Mapping) else None)
    file, name, sha256 = data.get("file"), data.get("sheet") or "", data.get("sha256")
    if not (isinstance(file, str) and isinstance(name, str) and isinstance(sha256, str)):
        raise CellroleError("the task lacks its file, sheet or sha256; add its file again")
    return Task(**vars(payload), file=file, sha256=sha256)


def _layouts(sheet: Sheet) -> Iterator[Layout]:
    """Yield layouts that a browser shows quickly, each smaller than the last."""
    signs = CellSigns.of(sheet)
    differences = row_differences(sheet, signs)
    numeric = np.isin(signs.forms, (Form.NUMBER, Form.YEAR, Form.DATE))
    filled_rows = sheet.filled_rows()
    filled_columns = np.flatnonzero(np.bincount(sheet.columns)).astype(np.int32)
    most_rows, most_columns = MAX_SHOWN_ROWS, MAX_SHOWN_COLUMNS
    while min(most_rows, most_columns) >= _FEWEST_BANDS:
        columns = fold_columns(filled_columns, most_columns)
        most_rows = min(most_rows, MAX_SHOWN_CELLS // len(columns.kinds))
        layout = Layout(sheet, numeric, fold_rows(filled_rows, differences, most_rows), columns)
        width, height = layout.geometry.columns.length, layout.geometry.rows.length
        if max(width, height) <= MAX_PICTURE_SIDE and width * height <= MAX_PICTURE_AREA:
            yield layout
        if width > MAX_PICTURE_SIDE or _fewer(most_rows) < _FEWEST_BANDS:
            most_columns = _fewer(len(columns.kinds))
        else:
            most_rows = max(_fewer(len(layout.rows.kinds)), _FEWEST_BANDS)


def _fewer(bands: int) -> int:
    return bands * _KEPT_PERCENT // 100


def _payloads(sheet: Sheet, geometry: Geometry) -> Iterator[Payload]:
    """Yield the whole sheet, then one without most of its like rows, then one with little more than is shown."""
    like_rows = sample_rows(sheet, geometry.rows.bands, _SAMPLED_CELLS)
    if len(sheet) <= (MAX_WHOLE_CELLS if like_rows else MAX_TASK_CELLS):
        yield Payload(sheet, geometry, NOTHING, NOTHING, True, pack_features(koci_features(sheet)))
    shown_rows = Omissions.of([*like_rows, *geometry.rows.bands.spans(Band.UNSEEN)])
    shown_columns = Omissions.of(geometry.columns.bands.spans(Band.UNSEEN))
    for rows, columns in ((Omissions.of(like_rows), NOTHING), (shown_rows, shown_columns)):
        if rows is shown_rows or rows.keeps(sheet.rows).sum() <= MAX_TASK_CELLS:
            part, cells = excerpt(sheet, rows, columns)
            part = replace(part, texts=np.array([text[:_EXCERPT_TEXT] for text in part.texts.tolist()], object))
            yield Payload(part, geometry, rows, columns, False, pack_features(_paper_features(sheet, cells)))


def _encoded(payloads: Iterator[Payload]) -> Iterator[str | None]:
    """Yield each payload as text, and then without its declarations, which give way before any cell does."""
    for payload in payloads:
        yield encode(payload)
        if payload.sheet.declarations:
            yield encode(replace(payload, sheet=replace(payload.sheet, declarations=())))


def _paper_features(sheet: Sheet, cells: Indices) -> NDArray[np.int16]:
    """Compute the features that some cells have in the whole sheet, as an array of (cells, KOCI_NAMES).

    They depend only on a cell's neighbours and on the formulas that refer to it, so the other cells are passed over.
    """
    rows = sheet.rows[cells]
    is_needed = np.isin(sheet.rows, np.concatenate([rows - 1, rows, rows + 1]))
    is_needed[sheet.references[:, 0]] = True
    needed = np.flatnonzero(is_needed)
    return koci_features(sheet.only(needed))[needed.searchsorted(cells)]
