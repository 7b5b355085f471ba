"""The picture's grid lines, fills and borders, as a few long SVG paths."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import number_distinct
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Border, Indices, Style
from cellrole_converters.tasks.geometry import Geometry
from cellrole_converters.tasks.layout import Layout

_STROKES = {
    Border.THIN: "stroke='#333'",
    Border.MEDIUM: "stroke='#222' stroke-width='2'",
    Border.THICK: "stroke='#000' stroke-width='3'",
    Border.DOUBLE: "stroke='#222' stroke-width='3'",
    Border.DASHED: "stroke='#333' stroke-dasharray='4 2'",
    Border.DOTTED: "stroke='#555' stroke-dasharray='1 2'",
}


def outline(geometry: Geometry, box: Box, inset: int = 0) -> str:
    """Give the SVG path data of a box that counts bands."""
    rows, columns = geometry.rows.pixels, geometry.columns.pixels
    top, left = rows[box.top] + inset, columns[box.left] + inset
    return f"M{left} {top}H{columns[box.right]}V{rows[box.bottom]}H{left}z"


def shading(layout: Layout) -> Iterator[str]:
    """Yield the SVG elements of the grid lines, then those of the fills, and then those of the borders."""
    geometry = layout.geometry
    styles, style_grid = _styles_in_view(layout)
    rows, columns = geometry.rows.pixels.tolist(), geometry.columns.pixels.tolist()
    lines = [*(f"M0 {y}H{columns[-1]}" for y in rows), *(f"M{x} 0V{rows[-1]}" for x in columns)]
    yield _stroked("".join(lines), "stroke='#d4d4d4'")
    joined = [*layout.merges, *(each.reach for each in layout.inscriptions if each.reach != each.cell)]
    yield f"<path fill='#fff' d='{''.join(outline(geometry, box, inset=1) for box in joined)}'/>"
    yield from _fills(geometry, styles, style_grid, layout.merges)
    yield from _borders(layout, styles, style_grid)


def _styles_in_view(layout: Layout) -> tuple[list[Style], Indices]:
    """List the styles in view after the default, and give each cell's position among them, by band."""
    sheet = layout.sheet
    style_grid = np.full((len(layout.rows.kinds), len(layout.columns.kinds)), -1)
    for rows, columns, style_ids in (sheet.blanks.T, (sheet.rows, sheet.columns, sheet.style_ids)):
        chosen, row_bands, column_bands = layout.shown(rows, columns)
        style_grid[row_bands, column_bands] = style_ids[chosen]
    used = np.union1d([-1], style_grid)
    return [Style(), *(sheet.styles[style_id] for style_id in used[1:])], used.searchsorted(style_grid)


def _fills(geometry: Geometry, styles: list[Style], style_grid: Indices, merges: list[Box]) -> Iterator[str]:
    numbers, colours = number_distinct("" if style.fill.upper() == "FFFFFF" else style.fill for style in styles)
    fills = numbers[style_grid]
    for top, left, bottom, right in merges:
        fills[top:bottom, left:right] = fills[top, left]
    tops: dict[tuple[int, int, int, int], int] = {}
    for row, left, right, colour in _runs(fills):
        tops[row + 1, left, right, colour] = tops.pop((row, left, right, colour), row)
    paths = defaultdict(list)
    for (bottom, left, right, colour), top in tops.items():
        paths[colours[colour]].append(outline(geometry, Box(top, left, bottom, right)))
    for fill, parts in paths.items():
        yield f"<path fill='{colour_code(fill)}' d='{''.join(parts)}'/>"


def _borders(layout: Layout, styles: list[Style], style_grid: Indices) -> Iterator[str]:
    sides = np.array([(each.border_top, each.border_bottom, each.border_left, each.border_right) for each in styles])
    tops, bottoms, lefts, rights = sides[style_grid].transpose(2, 0, 1)
    level = _edges(tops, bottoms, layout.merges)
    upright = _edges(lefts.T, rights.T, [Box(box.left, box.top, box.right, box.bottom) for box in layout.merges])
    rows, columns = layout.geometry.rows.pixels.tolist(), layout.geometry.columns.pixels.tolist()
    paths = defaultdict(list)
    for edge, start, stop, border in _runs(level):
        paths[border].append(f"M{columns[start]} {rows[edge]}H{columns[stop]}")
    for edge, start, stop, border in _runs(upright):
        paths[border].append(f"M{columns[edge]} {rows[start]}V{rows[stop]}")
    for border, parts in paths.items():
        yield _stroked("".join(parts), _STROKES[Border(border)])
    if Border.DOUBLE in paths:
        yield _stroked("".join(paths[Border.DOUBLE]), "stroke='#fff'")


def _edges(tops: Indices, bottoms: Indices, merges: list[Box]) -> Indices:
    """Give the border on each edge between rows. A merge has none inside, and its first cell's all round."""
    edges = np.pad(tops, ((0, 1), (0, 0)))
    edges[1:] = np.where(edges[1:], edges[1:], bottoms)
    for top, left, bottom, right in merges:
        edges[top + 1 : bottom, left:right] = Border.NONE
        for edge, border in ((top, tops[top, left]), (bottom, bottoms[top, left])):
            if border:
                edges[edge, left:right] = border
    return edges


def _runs(matrix: NDArray[Any]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the row, start, stop and value of each run of equal values other than 0."""
    padded = np.pad(matrix, ((0, 0), (1, 1)))
    changes = padded[:, 1:] != padded[:, :-1]
    rows, starts = np.nonzero(changes[:, :-1] & (matrix != 0))
    stops = np.nonzero(changes[:, 1:] & (matrix != 0))[1] + 1
    return zip(rows.tolist(), starts.tolist(), stops.tolist(), matrix[rows, starts].tolist(), strict=True)


def _stroked(path: str, stroke: str) -> str:
    return f"<path transform='translate(.5 .5)' fill='none' {stroke} d='{path}'/>"


def colour_code(colour: str) -> str:
    """Write an RRGGBB colour for SVG. Reading it as a number keeps other text out of the picture."""
    return f"#{int(colour, 16):06x}"
