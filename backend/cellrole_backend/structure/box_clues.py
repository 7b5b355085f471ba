"""The clues that a proposed box is scored by: what the model believes of the lines at its ends, in it and beyond."""

from collections.abc import Mapping
from functools import cache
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
from cellrole_converters.features.grid import run_starts
from cellrole_converters.sheet import DeclarationKind, Sheet

Clues: TypeAlias = dict[str, NDArray[Any]]  # by name, with an entry for each box

_END_LINES = ("first", "second", "last", "last_but_one", "before", "after")
_NO_LINE = -1.0  # in place of a belief
_NO_GAP = 99  # the gap to a line that is not there


def box_clues(sheet: Sheet, boxes: Boxes, lines: Lines) -> tuple[tuple[str, ...], Scores]:
    """Describe some boxes that are tight around their cells. Give the clues' names, and them as (boxes, names)."""
    declared = {kind: declared_boxes(sheet, kind) for kind in DECLARED_KINDS}
    declared = {kind: tightened(each, lines) if len(each) else each for kind, each in declared.items()}
    tables = []
    for batch in in_batches(boxes):
        of_lines = _of_lines(lines.profile(batch))
        of_boxes = _of_boxes(batch, of_lines, lines.n_tabular, declared)
        of_views = np.array([*of_lines.values()], np.float32)
        parts = of_views[:, : len(batch)], of_views[:, len(batch) :], [*of_boxes.values()]
        tables.append(np.concatenate(parts, dtype=np.float32).T)
    return _prefixed(("rows", "columns"), tuple(of_lines)) + tuple(of_boxes), np.concatenate(tables)


@cache
def _prefixed(prefixes: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix}_{name}" for prefix in prefixes for name in names)


def _of_boxes(boxes: Boxes, of_lines: Clues, n_tabular: float, declarations: Mapping[DeclarationKind, Boxes]) -> Clues:
    def of_both_views(*names: str) -> NDArray[Any]:
        return np.concatenate([of_lines[name] for name in names]).reshape(-1, len(boxes))

    cells, _, tabular, _, n_rows, n_columns = of_both_views("cells", "mean_tabular", "count")
    clues: Clues = {"density": cells / n_rows / n_columns, "share_of_sheet": cells * tabular / (n_tabular + 1)}
    # The product of what speaks for each side and against each seam, which a tree could only piece together.
    sides, borders = of_both_views("first_start", "last_end"), of_both_views("first_tabular", "last_tabular")
    chances = np.concatenate([sides, 1 - of_both_views("likeliest_seam"), borders])
    clues |= {"weakest_side": sides.min(axis=0), "weakest_border": borders.min(axis=0)}
    clues |= {"weakest": chances.min(axis=0), "product": chances.prod(axis=0)}
    for kind, declared in declarations.items():
        sides = count = np.zeros(len(boxes))
        if len(declared):
            overlaps = ((boxes[:, None, :2] < declared[:, 2:]) & (declared[:, :2] < boxes[:, None, 2:])).all(axis=2)
            sides, count = (((boxes[:, None] == declared).sum(axis=2) + 1) * overlaps).max(axis=1), overlaps.sum(axis=1)
        clues |= {f"{kind}_sides": sides, f"{kind}_count": count}
    return clues


def _of_lines(profile: Profile) -> Clues:
    view_of, positions, counts, beliefs, is_inside = profile
    first, last = profile.ends()
    view_starts = view_of.searchsorted(np.arange(len(first)))

    def largest(*values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values, view_starts, axis=1)

    def total(*values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, view_starts, axis=1, dtype=float)

    follows, earlier = ~run_starts(view_of), np.arange(-1, len(view_of) - 1)
    gaps = np.append(np.where(follows, positions - positions[earlier] - 1, _NO_GAP), _NO_GAP)
    (fullest,), (cells,) = largest(counts * is_inside), total(counts * is_inside)
    clues: Clues = {"count": last - first + 1, "cells": cells, "gap_before": gaps[first], "gap_after": gaps[last + 1]}
    clues |= {"first_gap": gaps[first + 1], "last_gap": gaps[last]}
    table, exists = np.column_stack([beliefs, counts / fullest[view_of]]), np.append(follows, False)
    is_there, is_long = np.ones(len(first), bool), first < last
    values = table.T.take([first, first + 1, last, last - 1, first - 1, last + 1], axis=1, mode="clip")
    values = np.where([is_there, is_long, is_there, is_long, exists[first], exists[last + 1]], values, _NO_LINE)
    clues |= zip(_prefixed(_END_LINES, (*BELIEFS, "fullness")), np.concatenate(values.swapaxes(0, 1)), strict=True)
    clues |= zip(_prefixed(("mean",), BELIEFS), total(*(beliefs.T * (counts * is_inside))) / cells, strict=True)

    previous, gaps = beliefs.take(earlier, axis=0), gaps[:-1]
    is_inner = is_inside & is_inside[earlier] & follows  # a seam before this line would cut the box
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
