"""Named styles, which inherit from their parents."""

import re
from functools import cache
from xml.etree.ElementTree import Element

from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.markup import attributes, local_name, to_number
from cellrole_converters.readers.ods.data_styles import format_code
from cellrole_converters.readers.rich_text import RichText, flatten_runs
from cellrole_converters.sheet import Border, Style

_POINTS = {"pt": 1, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75}
_LENGTH = re.compile(rf"([\d.]+)({'|'.join(_POINTS)})")
_INDENT_POINTS = 10
_MAX_POINTS = 10_000
_THICK_POINTS, _MEDIUM_POINTS = 2.2, 1.2  # a border must be wider than this
_HORIZONTAL = {"start": "left", "left": "left", "center": "center", "end": "right", "right": "right"}
_LINES = {"double": Border.DOUBLE, "dash": Border.DASHED, "dotted": Border.DOTTED}
_LINES |= {"thick": Border.THICK, "medium": Border.MEDIUM}  # the first word that a description has counts


class OdsStyles(dict[str | None, int]):
    """Maps the name of a cell style to a position in `styles`."""

    def __init__(self) -> None:
        self._definitions: dict[tuple[str, str | None], dict[str, str]] = {}  # a family's default has no name
        self._data_styles: dict[str, Element] = {}
        self._fonts: dict[str, str] = {}
        self._run_style = cache(self._cell_style)
        self.styles = [Style()]
        super().__init__({None: 0, "Default": 0})

    def define(self, styles: Element) -> None:
        """Take in a list of the document's styles or fonts."""
        for element in styles:
            own = attributes(element)
            if local_name(element.tag) in ("style", "default-style"):
                for properties in element:
                    own = attributes(properties) | own
                self._definitions[own.get("family", ""), own.get("name")] = own
            elif local_name(element.tag) == "font-face":
                self._fonts[own.get("name", "")] = own.get("font-family", "")
            else:
                self._data_styles[own.get("name", "")] = element
        self.styles[0] = self._cell_style("Default")

    def __missing__(self, name: str) -> int:
        self[name] = len(self.styles)
        self.styles.append(self._cell_style(name))
        return self[name]

    def with_runs(self, name: str | None, runs: list[tuple[str, str | None]]) -> RichText:
        """Give the text and the style of a cell whose runs have named styles of their own."""
        return flatten_runs(self.styles, self[name], [(text, self._run_style(name, run)) for text, run in runs])

    def properties(self, family: str, name: str | None) -> dict[str, str]:
        """Give a style's attributes, with those that it inherits from its parents and its family's default."""
        found: dict[str, str] = {}
        seen = set()
        while name and name not in seen:
            seen.add(name)
            own = self._definitions.get((family, name), {})
            found, name = own | found, own.get("parent-style-name")
        return self._definitions.get((family, None), {}) | found

    def column_width(self, name: str | None) -> float:
        """Give the width of a column style in characters, or 0 if it states none."""
        return _points(self.properties("table-column", name).get("column-width", "")) / excel_styles.CHARACTER_POINTS

    def _cell_style(self, name: str | None, run_name: str | None = None) -> Style:
        properties = self.properties("table-cell", name or "Default") | self.properties("text", run_name)

        def get(key: str) -> str:
            return properties.get(key, "")

        def border(side: str) -> int:
            return _border(get(f"border-{side}") or get("border"))

        position = get("text-position").partition(" ")[0].rstrip("%")
        raised = {"super": 1, "sub": -1}.get(position) or to_number(position)
        alignment = _HORIZONTAL.get(get("text-align"), "justify" if get("text-align") == "justify" else "")
        angle = (int(to_number(get("rotation-angle").removesuffix("deg"))) + 180) % 360 - 180
        return Style(
            font=(self._fonts.get(get("font-name")) or get("font-name") or get("font-family")).strip("'"),
            size=excel_styles.font_size(_points(get("font-size")) or 10),
            colour=excel_styles.font_colour(excel_styles.hex_colour(get("color"))),
            bold=get("font-weight") == "bold" or to_number(get("font-weight")) >= excel_styles.BOLD_WEIGHT,
            italic=get("font-style") in ("italic", "oblique"),
            underline=get("text-underline-style") not in ("", "none"),
            strike=get("text-line-through-style") not in ("", "none"),
            script=(raised > 0) - (raised < 0),
            fill=excel_styles.hex_colour(get("background-color")),
            horizontal="" if get("text-align-source") == "value-type" else alignment,
            vertical={"top": "top", "middle": "center"}.get(get("vertical-align"), ""),
            indent=excel_styles.indent(_points(get("margin-left")) / _INDENT_POINTS),
            rotation=max(-90, min(angle, 90)),
            wrap=get("wrap-option") == "wrap",
            shrink=get("shrink-to-fit") == "true",
            border_top=border("top"),
            border_right=border("right"),
            border_bottom=border("bottom"),
            border_left=border("left"),
            number_format=format_code(get("data-style-name"), self._data_styles),
        )


def _points(text: str) -> float:
    length = _LENGTH.search(text)
    return min(to_number(length[1]), _MAX_POINTS) * _POINTS[length[2]] if length else 0


def _border(text: str) -> Border:
    """Read a description such as `0.74pt solid #000000`."""
    if not text or "none" in text or "hidden" in text:
        return Border.NONE
    width = _points(text)
    solid = Border.THICK if width > _THICK_POINTS else Border.MEDIUM if width > _MEDIUM_POINTS else Border.THIN
    return next((line for word, line in _LINES.items() if word in text), solid)
