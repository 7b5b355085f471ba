"""What a task carries for the backend, as one string: `cellrole:VERSION:` and base64 of a zlib stream.

The stream holds a line of JSON, then arrays. Anyone who can edit a project can write one, so all of it is checked.

Users keep tasks for good, so the fields of version 1 are written out here, in their stored order, and never change. A
field that `Sheet` or `Style` gains later has its default in them. To carry it, add an optional key to the JSON.
`Kind`, `Flag`, `Border` and `Band` are stored by number: they may gain members, but none may be renumbered.
"""

import base64
import json
import re
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.features.koci import KOCI_NAMES, koci_features
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.readers.declared import Declared
from cellrole_converters.sheet import Attachment, AttachmentKind, Declaration, DeclarationKind, Sheet, Style
from cellrole_converters.tasks.checks import check_geometry, check_sheet, require
from cellrole_converters.tasks.excerpt import Omissions
from cellrole_converters.tasks.geometry import Axis, Bands, Geometry

VERSION = 1
MAX_PACKED = 2_000_000
MAX_UNPACKED = 16_000_000

_PREFIX = re.compile(r"cellrole:([0-9]{1,9}):")
_DAMAGED = "the task's payload is damaged; add its file again"
_INT, _BYTE = np.dtype("<i4"), np.dtype("u1")
_STYLE_FIELDS: dict[str, type] = {
    "font": str,
    "size": float,
    "colour": str,
    "bold": bool,
    "italic": bool,
    "underline": bool,
    "strike": bool,
    "script": int,
    "fill": str,
    "horizontal": str,
    "vertical": str,
    "indent": int,
    "rotation": int,
    "wrap": bool,
    "shrink": bool,
    "border_top": int,
    "border_right": int,
    "border_bottom": int,
    "border_left": int,
    "number_format": str,
}
_SHEET_ARRAYS: dict[str, tuple[np.dtype[Any], tuple[int, ...]]] = {
    "rows": (_INT, ()),
    "columns": (_INT, ()),
    "kinds": (_BYTE, ()),
    "numbers": (np.dtype("<f8"), ()),
    "flags": (_BYTE, ()),
    "style_ids": (_INT, ()),
    "merges": (_INT, (4,)),
    "references": (_INT, (5,)),
    "blanks": (_INT, (3,)),
    "hidden_rows": (_INT, ()),
    "hidden_columns": (_INT, ()),
}
_AXIS_ARRAYS = ((_INT, ()), (_BYTE, ()), (_INT, ()), (_INT, (2,)))  # edges, kinds, pixels, omissions
_ARRAYS = (*_SHEET_ARRAYS.values(), *_AXIS_ARRAYS, *_AXIS_ARRAYS, (_INT, (6,)), (_BYTE, ()))
_PAPER_COLUMNS = (
    *("type", "hyperlink", "in_year_range", "word_like_total", "word_like_table", "length", "tokens", "leading_spaces"),
    *("starts_with_digit", "starts_with_symbol", "title_case", "upper_case", "alphabetic", "has_symbol"),
    *("has_punctuation", "has_colon", "merged_cells", "formatting_runs", "horizontal", "vertical", "indent", "filled"),
    *("rotation", "wrap", "shrink", "border_top", "border_right", "border_bottom", "border_left", "borders"),
    *("default_colour", "font_size", "bold", "italic", "strike", "underline", "superscript", "subscript"),
    *("result_type", "aggregates", "referring_result_type", "referred_to_by_aggregate", "row", "column", "neighbours"),
    *("above_type", "above_same_type", "above_same_style", "below_type", "below_same_type", "below_same_style"),
    *("left_type", "left_same_type", "left_same_style", "right_type", "right_same_type", "right_same_style"),
)


@dataclass(frozen=True, eq=False)
class Payload:
    """A task's sheet or an excerpt of it, with the geometry of its picture."""

    sheet: Sheet
    geometry: Geometry
    omitted_rows: Omissions
    omitted_columns: Omissions
    complete: bool  # whether `sheet` is the whole original
    packed_features: bytes  # stays packed until the `paper` preset asks

    def paper_features(self) -> NDArray[np.int16]:
        """Give `koci_features` of the cells of `sheet`, as they were computed on the whole original.

        A feature that is newer than the payload is computed on `sheet`, which may be an excerpt.
        """
        shape = (len(self.sheet), len(_PAPER_COLUMNS))
        try:
            stored = _array(_inflate(self.packed_features, 2 * shape[0] * shape[1]), np.dtype("<i2"), shape)
        except (ValueError, zlib.error):
            raise CellroleError(_DAMAGED) from None
        columns = dict(zip(_PAPER_COLUMNS, stored.T, strict=True))
        if not columns.keys() >= set(KOCI_NAMES):
            columns = dict(zip(KOCI_NAMES, koci_features(self.sheet).T, strict=True)) | columns
        return np.stack([columns[name] for name in KOCI_NAMES], axis=1)


def pack_features(features: NDArray[np.int16]) -> bytes:
    """Compress an array of (cells, KOCI_NAMES), with its columns in their stored order."""
    columns, zeros = dict(zip(KOCI_NAMES, features.T, strict=True)), np.zeros(len(features), np.int16)
    return zlib.compress(_bytes(np.array([columns.get(name, zeros) for name in _PAPER_COLUMNS], "<i2").T))


def encode(payload: Payload) -> str | None:
    """Write the payload as text, or give None if it is larger than `decode` accepts."""
    sheet, geometry = payload.sheet, payload.geometry
    arrays = [
        *(getattr(sheet, name) for name in _SHEET_ARRAYS),
        *_axis_arrays(geometry.rows, payload.omitted_rows),
        *_axis_arrays(geometry.columns, payload.omitted_columns),
        geometry.overflows,
        np.frombuffer(payload.packed_features, np.uint8),
    ]
    header = {
        "complete": payload.complete,
        "lengths": [len(array) for array in arrays],
        "name": sheet.name,
        "from_1904": sheet.from_1904,
        "styles": [[kind(getattr(style, name)) for name, kind in _STYLE_FIELDS.items()] for style in sheet.styles],
        "widths": [(int(column), float(width)) for column, width in sheet.column_widths.items()],
        "texts": sheet.texts.tolist(),
    }
    if sheet.attachments:
        header["attachments"] = [(each.row, each.column, each.kind, each.text) for each in sheet.attachments]
    if sheet.declarations:
        header["declarations"] = [(each.kind, each.name, *each.box) for each in sheet.declarations]
    line = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass") + b"\n"
    parts = [line, *(_bytes(array.astype(dtype)) for array, (dtype, _) in zip(arrays, _ARRAYS, strict=True))]
    if sum(map(len, parts)) > MAX_UNPACKED:
        return None
    text = f"cellrole:{VERSION}:{base64.b64encode(zlib.compress(b''.join(parts))).decode()}"
    return text if len(text) <= MAX_PACKED else None


def decode(text: object) -> Payload:
    """Read a payload, and refuse one that is foreign, damaged, too large or of a newer version."""
    prefix = _PREFIX.match(text) if isinstance(text, str) else None
    if not prefix:
        raise CellroleError("the task has no Cellrole payload; make tasks with `cellrole add` or `cellrole convert`")
    if int(prefix[1]) > VERSION:
        raise CellroleError(f"the task's payload is of version {prefix[1]}, which needs a newer Cellrole")
    if len(prefix.string) > MAX_PACKED:
        raise CellroleError(f"the task's payload is over the limit of {MAX_PACKED:,} bytes")
    try:
        require(int(prefix[1]) == VERSION)
        return _parse(_inflate(base64.b64decode(prefix.string[prefix.end() :], validate=True), MAX_UNPACKED))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
        raise CellroleError(_DAMAGED) from None


def _parse(stream: bytes) -> Payload:
    line, _, rest = stream.partition(b"\n")
    header = json.loads(line.decode(errors="surrogatepass"))
    arrays, start = [], 0
    for length, (dtype, shape) in zip(header["lengths"], _ARRAYS, strict=True):
        require(type(length) is int and length >= 0)
        stop = start + length * dtype.itemsize * sum(shape or (1,))
        arrays.append(_array(rest[start:stop], dtype, (length, *shape)))
        start = stop
    require(type(header["texts"]) is list and {*map(type, header["texts"]), type(header["name"])} == {str})
    fields: dict[str, Any] = dict(zip(_SHEET_ARRAYS, arrays, strict=False))
    sheet = Sheet(
        texts=np.array(header["texts"], object),
        name=header["name"],
        from_1904=header.get("from_1904") is True,  # optional: the first tasks lack it
        styles=tuple(map(_style, header["styles"])),
        column_widths={int(column): float(width) for column, width in header["widths"]},
        attachments=tuple(_attachment(*values) for values in header.get("attachments", ())),  # optional
        declarations=_declarations(header.get("declarations", [])),  # optional
        **fields,
    )
    (rows, omitted_rows), (columns, omitted_columns) = _axis(*arrays[-10:-6]), _axis(*arrays[-6:-2])
    geometry = Geometry(rows=rows, columns=columns, overflows=arrays[-2])
    check_sheet(sheet)
    check_geometry(rows, omitted_rows, sheet.rows)
    check_geometry(columns, omitted_columns, sheet.columns)
    return Payload(sheet, geometry, omitted_rows, omitted_columns, header["complete"] is True, arrays[-1].tobytes())


def _style(values: list[Any]) -> Style:
    require([*map(type, values)] == [*_STYLE_FIELDS.values()])
    return Style(**dict(zip(_STYLE_FIELDS, values, strict=True)))


def _attachment(row: int, column: int, kind: str, text: str) -> Attachment:
    require(
        (type(row), type(column), type(text)) == (int, int, str) and 0 <= row < MAX_ROWS and 0 <= column < MAX_COLUMNS
    )
    return Attachment(row, column, AttachmentKind(kind), text)


def _declarations(stored: list[Any]) -> tuple[Declaration, ...]:
    """Hold them to a reader's limits, and pass over the kinds that only a later version knows."""
    declared, kinds = Declared(), {kind.value: kind for kind in DeclarationKind}
    for kind, name, *box in stored:
        require([*map(type, (kind, name, *box))] == [str, str, int, int, int, int])
        if kind in kinds:
            declared.add(kinds[kind], Box(*box), name)
    return declared.finish()


def _axis_arrays(axis: Axis, omitted: Omissions) -> tuple[NDArray[Any], ...]:
    return axis.bands.edges, axis.bands.kinds, axis.pixels, omitted.spans


def _axis(*arrays: NDArray[Any]) -> tuple[Axis, Omissions]:
    edges, kinds, pixels, spans = arrays
    return Axis(bands=Bands(edges=edges, kinds=kinds), pixels=pixels), Omissions(spans)


def _inflate(packed: bytes, limit: int) -> bytes:
    inflater = zlib.decompressobj()
    stream = inflater.decompress(packed, limit + 1)
    if len(stream) > limit:
        raise CellroleError(f"the task's payload unpacks to more than its limit of {limit:,} bytes")
    require(inflater.eof)
    return stream


def _bytes(array: NDArray[Any]) -> bytes:
    """Integers compress best as differences, column by column, with all first bytes together."""
    if array.dtype.kind != "i":
        return array.tobytes()
    steps = np.diff(array, axis=0, prepend=array.dtype.type(0))
    return steps.T.ravel().view(np.uint8).reshape(-1, array.itemsize).T.tobytes()


def _array(data: bytes, dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Undo `_bytes`."""
    if dtype.kind != "i":
        return np.frombuffer(data, dtype).reshape(shape).copy()
    steps = np.frombuffer(data, np.uint8).reshape(dtype.itemsize, -1).T.ravel().view(dtype).reshape(shape[::-1]).T
    return np.cumsum(steps, axis=0, dtype=dtype)
