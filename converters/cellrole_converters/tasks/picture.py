"""A sheet as an SVG data URI."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from html import escape

import numpy as np

from cellrole_converters.ranges import Box, column_letters
from cellrole_converters.sheet import Style
from cellrole_converters.tasks.geometry import Band, Geometry
from cellrole_converters.tasks.layout import PADDING, Inscription, Layout
from cellrole_converters.tasks.lettering import SANS, Font, is_right_to_left
from cellrole_converters.tasks.shading import colour_code, outline, shading

_NOTICES = {
    Band.BLANK: "{count:,} blank {noun} ({span})",
    Band.ALIKE: "{count:,} more {noun} like these ({span}). A rectangle across this stripe labels them all.",
    Band.UNSEEN: "{count:,} {noun} not shown ({span}). They take no label here.",
}
_STRIPE_COLOURS = {Band.BLANK: "#f5f5f5", Band.ALIKE: "#e2e8f0", Band.UNSEEN: "#fde68a"}
_NOTICE_FONT = Font(SANS, 11, bold=False)
_NOTICE_SPACING, _NOTICE_ROOM = 900, 400  # pixels from one copy to the next, and those that a further copy needs
_LEAST_CONTRAST, _PALE = 40, 170  # in brightness, of 255
_ANCHORS = {"left": "", "center": "text-anchor:middle;", "right": "text-anchor:end;"}
_HATCHING = (
    "<pattern id='hidden' width='6' height='6' patternUnits='userSpaceOnUse' patternTransform='rotate(45)'>"
    "<path d='M0 0V6' stroke='#64748b' stroke-opacity='.45' stroke-width='2'/></pattern>"
)
# Base64 would add a third to the size. Only these characters have a meaning in a data URI.
_RESERVED = re.compile("[%#]")


def draw(layout: Layout) -> str:
    """Draw the sheet as an SVG image, and give it as a data URI."""
    geometry = layout.geometry
    width, height = geometry.columns.length, geometry.rows.length
    stated_width, stated_height = geometry.stated_size
    rows, columns = geometry.rows.pixels, geometry.columns.pixels
    svg = "".join(
        (
            f"<svg xmlns='http://www.w3.org/2000/svg' width='{stated_width}' height='{stated_height}' ",
            f"viewBox='0 0 {width} {height}' font-family='{SANS}' ",
            "font-size='11' xml:space='preserve'><style>text{white-space:pre}</style>",
            f"<path fill='#fff' d='M0 0H{width}V{height}H0z'/>",
            f"<path fill='#eee' d='M0 0H{columns[-1]}V{rows[0]}H{columns[0]}V{rows[-1]}H0z'/>",
            *shading(layout),
            *_hidden_marks(layout),
            *_stripes(layout),
            *_headings(geometry),
            *_texts(layout),
            "</svg>",
        )
    )
    return "data:image/svg+xml;charset=utf-8," + _RESERVED.sub(lambda match: f"%{ord(match[0]):X}", svg)


def _headings(geometry: Geometry) -> Iterator[str]:
    rows, columns = geometry.rows, geometry.columns
    yield f"<g fill='#555' text-anchor='middle'><g transform='translate({columns.pixels[0] // 2})'>"
    for row, kind, y in zip(*rows.bands, (rows.pixels[:-1] + rows.pixels[1:]) // 2 + 4, strict=False):
        yield f"<text y='{y}'>{row + 1 if kind == Band.SHOWN else '⋮'}</text>"
    yield f"</g><g transform='translate(0 {rows.pixels[0] - 7})'>"
    for column, kind, x in zip(*columns.bands, (columns.pixels[:-1] + columns.pixels[1:]) // 2, strict=False):
        yield f"<text x='{x}'>{column_letters(int(column)) if kind == Band.SHOWN else '…'}</text>"
    yield "</g></g>"


def _hidden_marks(layout: Layout) -> Iterator[str]:
    """Hatch the rows and columns that the file hides, with their headings, and add a key to the hatching."""
    rows, columns = layout.geometry.rows, layout.geometry.columns
    bottom, right = rows.pixels[-1], columns.pixels[-1]
    hidden_rows, hidden_columns = (
        np.flatnonzero(np.isin(bands.edges[:-1], hidden) & (bands.kinds == Band.SHOWN))
        for bands, hidden in ((rows.bands, layout.sheet.hidden_rows), (columns.bands, layout.sheet.hidden_columns))
    )
    path = "".join(f"M0 {rows.pixels[row]}H{right}V{rows.pixels[row + 1]}H0z" for row in hidden_rows)
    path += "".join(
        f"M{columns.pixels[at]} 0H{columns.pixels[at + 1]}V{bottom}H{columns.pixels[at]}z" for at in hidden_columns
    )
    if path:
        yield f"{_HATCHING}<path fill='url(#hidden)' d='{path}M2 {bottom + 8}h24v16h-24z'/><g fill='#475569'>"
        yield f"<text x='30' y='{bottom + 20}'>hidden in the file</text>"
        yield from (f"<text x='{right + 6}' y='{rows.pixels[row + 1] - 7}'>hidden</text>" for row in hidden_rows)
        yield "</g>"


def _stripes(layout: Layout) -> Iterator[str]:
    """Draw each fold, with a notice that repeats so as to be in view wherever the annotator scrolls."""
    geometry = layout.geometry
    rows, columns = geometry.rows, geometry.columns
    for band in np.flatnonzero(columns.bands.kinds != Band.SHOWN).tolist():
        kind, (start, stop) = Band(columns.bands.kinds[band]), columns.bands.edges[band : band + 2].tolist()
        span = f"{column_letters(start)} to {column_letters(stop - 1)}"
        yield _stripe(geometry, kind, Box(0, band, len(rows.bands.kinds), band + 1))
        if kind == Band.UNSEEN:
            notice = _NOTICES[kind].format(count=stop - start, noun="columns", span=span)
            yield f"<g transform='translate({columns.pixels[band] + 8}) rotate(90)'>"
            yield from _notices(notice, rows.pixels[0], rows.length, 0)
            yield "</g>"
    for band in np.flatnonzero(rows.bands.kinds != Band.SHOWN).tolist():
        kind, (start, stop) = Band(rows.bands.kinds[band]), rows.bands.edges[band : band + 2].tolist()
        notice = _NOTICES[kind].format(count=stop - start, noun="rows", span=f"{start + 1} to {stop}")
        if hidden := np.diff(layout.sheet.hidden_rows.searchsorted((start, stop)))[0]:
            notice = notice.replace(")", f", {hidden:,} of them hidden)")
        yield _stripe(geometry, kind, Box(band, 0, band + 1, len(columns.bands.kinds)))
        yield from _notices(notice, columns.pixels[0], columns.length, rows.pixels[band + 1] - 8)


def _stripe(geometry: Geometry, kind: Band, box: Box) -> str:
    return f"<path fill='{_STRIPE_COLOURS[kind]}' d='{outline(geometry, box, inset=1)}'/>"


def _notices(notice: str, start: int, stop: int, baseline: int) -> Iterator[str]:
    if _NOTICE_FONT.width(notice) > stop - start - 8:
        notice = notice.partition(". ")[0]
    for x in range(start + 6, max(stop - _NOTICE_ROOM, start + 7), _NOTICE_SPACING):
        yield f"<text x='{x}' y='{baseline}' fill='#475569'>{notice}</text>"


def _texts(layout: Layout) -> Iterator[str]:
    """Texts that share a look and a horizontal position share a group, so that each needs only its `y`."""
    rows, columns = layout.geometry.rows.pixels.tolist(), layout.geometry.columns.pixels.tolist()
    groups: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for inscription in layout.inscriptions:
        cell = inscription.cell if inscription.align == "center" else inscription.reach
        top, left, bottom, right = rows[cell.top], columns[cell.left], rows[cell.bottom], columns[cell.right]
        if inscription.angle:
            look = _look(inscription.style, inscription.font, "center")
            groups[look][(left + right) // 2].append(_rotated(inscription, (top + bottom) // 2))
            continue
        inset = PADDING + inscription.indent
        x = {"left": left + inset + 1, "center": (left + right) // 2, "right": right - inset}[inscription.align]
        y = _first_baseline(inscription, top, bottom)
        groups[_look(inscription.style, inscription.font, inscription.align)][x] += [
            f"<text y='{y + number * inscription.font.line_height}'>{_markup(line)}</text>"
            for number, line in enumerate(inscription.lines)
        ]
    for look, positions in groups.items():
        yield f"<g style='{look}'>"
        yield from (f"<g transform='translate({x})'>{''.join(texts)}</g>" for x, texts in positions.items())
        yield "</g>"


def _first_baseline(inscription: Inscription, top: int, bottom: int) -> int:
    spare = bottom - top - 2 * PADDING - len(inscription.lines) * inscription.font.line_height
    above = {"": spare, "center": spare // 2}.get(inscription.style.vertical, 0)
    return top + PADDING + above + round(inscription.font.size)


def _rotated(inscription: Inscription, middle: int) -> str:
    transform = f"translate(0 {middle}) rotate({-inscription.angle})"
    return f"<text transform='{transform}' y='.35em'>{_markup(inscription.lines[0])}</text>"


def _markup(line: str) -> str:
    text = escape(line, quote=False)
    return f"\u202b{text}\u202c" if is_right_to_left(line) else text


@lru_cache(maxsize=1024)
def _look(style: Style, font: Font, align: str) -> str:
    decorations = " ".join(["underline"] * style.underline + ["line-through"] * style.strike)
    return "".join(
        (
            f"font-size:{font.size:g}px;fill:{_legible_colour(style)};{_ANCHORS[align]}",
            f"font-family:{font.family};" * (font.family != SANS),
            "font-weight:bold;" * style.bold,
            "font-style:italic;" * style.italic,
            f"text-decoration:{decorations}" * bool(decorations),
        )
    )


def _legible_colour(style: Style) -> str:
    """Text in the colour of its background needs a role too, so it shows in grey."""
    ink, paper = style.colour or "000000", style.fill or "FFFFFF"
    if abs(brightness(ink) - brightness(paper)) > _LEAST_CONTRAST:
        return colour_code(ink)
    return "#888" if brightness(paper) > _PALE else "#eee"


def brightness(colour: str) -> float:
    """Tell how bright an RRGGBB colour looks, from 0 for black to 255 for white."""
    red, green, blue = int(colour, 16).to_bytes(3)
    return 0.3 * red + 0.59 * green + 0.11 * blue
