"""The clues that a proposed box is scored by: what the model believes of the lines at its ends, in it and beyond."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Scores
from cellrole_backend.structure.profiles import (
    BELIEFS,
    END,
    FIRST,
    HEADER,
    LAST,
    START,
    TABULAR,
    Boxes,
    Lines,
    Profile,
    in_batches,
)
from cellrole_backend.structure.proposals import DECLARED_KINDS, declared_boxes, tightened
from cellrole_converters.sheet import DeclarationKind, Sheet

Clues: TypeAlias = dict[str, NDArray[Any]]  # by name, with an entry for each box

_NO_LINE = -1.0  # in place of a belief
_NO_GAP = 99  # the gap to a line that is not there


def box_clues(sheet: Sheet, boxes: Boxes, lines: Sequence[Lines]) -> tuple[tuple[str, ...], Scores]:
    """Describe some boxes that are tight around their cells. Give the clues' names, and them as (boxes, names)."""
    declared = {kind: declared_boxes(sheet, kind) for kind in DECLARED_KINDS}
    declared = {kind: tightened(each, lines) if len(each) else each for kind, each in declared.items()}
    tables = []
    for batch in in_batches(boxes):
        clues = _of_boxes(batch, lines, declared)
        tables.append(np.array([*clues.values()], np.float32).T)
    return tuple(clues), np.concatenate(tables)


def _of_boxes(boxes: Boxes, lines: Sequence[Lines], declarations: Mapping[DeclarationKind, Boxes]) -> Clues:
    clues: Clues = {}
    for prefix, each in zip(("rows", "columns"), lines, strict=True):
        clues |= {f"{prefix}_{name}": values for name, values in _of_lines(each.profile(boxes)).items()}
    cells = clues["rows_cells"]
    clues["density"] = cells / clues["rows_count"] / clues["columns_count"]
    clues["share_of_sheet"] = cells * clues["rows_mean_tabular"] / (lines[0].sums[-1, TABULAR] + 1)
    # The product of what speaks for each side and against each seam, which a tree could only piece together.
    sides = [clues[f"{axis}_{name}"] for axis in ("rows", "columns") for name in ("first_start", "last_end")]
    seams = [1 - clues[f"{axis}_likeliest_seam"] for axis in ("rows", "columns")]
    borders = [clues[f"{axis}_{name}_tabular"] for axis in ("rows", "columns") for name in ("first", "last")]
    clues |= {"weakest_side": np.min(sides, axis=0), "weakest_border": np.min(borders, axis=0)}
    clues |= {"weakest": np.min(sides + seams + borders, axis=0), "product": np.prod(sides + seams + borders, axis=0)}
    for kind, declared in declarations.items():
        overlaps = ((boxes[:, None, :2] < declared[:, 2:]) & (declared[:, :2] < boxes[:, None, 2:])).all(axis=2)
        same_sides = ((boxes[:, None] == declared).sum(axis=2) + 1) * overlaps
        clues |= {f"{kind}_sides": same_sides.max(axis=1, initial=0), f"{kind}_count": overlaps.sum(axis=1)}
    return clues


def _of_lines(profile: Profile) -> Clues:
    box_of, positions, counts, beliefs, is_inside = profile
    first, last = profile.ends()
    box_starts = box_of.searchsorted(np.arange(len(first)))

    def largest(*values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values, box_starts, axis=1)

    def total(*values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, box_starts, axis=1, dtype=float)

    follows = np.append(False, box_of[1:] == box_of[:-1])
    gaps = np.append(np.where(follows, np.diff(positions, prepend=0) - 1, _NO_GAP), _NO_GAP)
    (fullest,), (cells,) = largest(counts * is_inside), total(counts * is_inside)
    clues: Clues = {"count": last - first + 1, "cells": cells, "gap_before": gaps[first], "gap_after": gaps[last + 1]}
    clues |= {"first_gap": gaps[first + 1], "last_gap": gaps[last]}
    table, exists = np.column_stack([beliefs, counts / fullest[box_of]]), np.append(follows, False)
    for name, line, is_there in (
        *(("first", first, True), ("second", first + 1, first < last), ("last", last, True)),
        *(("last_but_one", last - 1, first < last), ("before", first - 1, exists[first])),
        ("after", last + 1, exists[last + 1]),
    ):
        values = np.where(is_there, table.take(line, axis=0, mode="clip").T, _NO_LINE)
        clues |= zip((f"{name}_{belief}" for belief in (*BELIEFS, "fullness")), values, strict=True)
    clues |= zip(
        (f"mean_{belief}" for belief in BELIEFS), total(*(beliefs.T * (counts * is_inside))) / cells, strict=True
    )

    previous, gaps = np.roll(beliefs, 1, axis=0), gaps[:-1]
    is_inner = is_inside & np.roll(is_inside, 1) & follows  # a seam before this line would cut the box
    seam = np.sqrt(np.abs(beliefs[:, START] * previous[:, END])) * is_inner
    inner = {
        "likeliest_seam": seam,
        "likeliest_track_seam": np.sqrt(np.abs(beliefs[:, FIRST] * previous[:, LAST])) * is_inner,
        "likeliest_start": beliefs[:, START] * beliefs[:, TABULAR] * is_inner,
        "likeliest_end": previous[:, END] * previous[:, TABULAR] * is_inner,
        "likeliest_seam_at_gap": seam * (gaps > 0),
        "likeliest_new_header": (beliefs[:, HEADER] - previous[:, HEADER]) * is_inner,
        "likeliest_stray": (1 - beliefs[:, TABULAR]) * is_inside,
        "widest_gap": gaps * is_inner,
        "likeliest_left_out": beliefs[:, TABULAR] * (1 - np.maximum(beliefs[:, START], beliefs[:, END])) * ~is_inside,
    }
    sums = {"seams": seam, "gaps": (gaps > 0) & is_inner, "strays": inner["likeliest_stray"]}
    sums["headers"] = beliefs[:, HEADER] * is_inside
    return (
        clues
        | dict(zip(inner, largest(*inner.values()), strict=True))
        | dict(zip(sums, total(*sums.values()), strict=True))
    )
