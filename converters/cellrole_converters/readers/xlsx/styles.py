"""Cell styles. Whatever a stylesheet lacks or garbles takes its default."""

from collections.abc import Callable
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.markup import children, is_true, local_name, to_number
from cellrole_converters.readers.number_formats import BUILTIN_CODES
from cellrole_converters.readers.rich_text import RichText, flatten_runs
from cellrole_converters.readers.xlsx.colours import Colours
from cellrole_converters.readers.xlsx.strings import Runs
from cellrole_converters.sheet import Style

_NOTHING = Element("")
_SIDES = {"top": "top", "right": "right", "end": "right", "bottom": "bottom", "left": "left", "start": "left"}


class XlsxStyles(dict[str | None, int]):
    """Maps a cell's `s` attribute to a position in `styles`.

    Workbooks hold thousands of styles that no cell uses, so each is worked out when it is first asked for.
    """

    def __init__(self, stylesheet: Element, load_theme: Callable[[], Element]) -> None:
        self._lists = children(stylesheet)
        self._colours = Colours(stylesheet, load_theme)
        self._codes = BUILTIN_CODES | {
            int(to_number(entry.get("numFmtId"), -1)): entry.get("formatCode", "")
            for entry in self._lists.get("numFmts", _NOTHING)
        }
        self._font = cache(lambda index: self._read_font(self._entry("fonts", index)))
        self._fill, self._border = cache(self._read_fill), cache(self._read_border)
        self._rich_texts: dict[tuple[int, Runs], RichText] = {}
        self.styles = [self._read_style("0")]
        super().__init__({None: 0, "0": 0})

    def __missing__(self, index: str) -> int:
        self[index] = len(self.styles)
        self.styles.append(self._read_style(index))
        return self[index]

    def with_runs(self, style_id: int, runs: Runs) -> RichText:
        """Give the text and the style of a cell whose runs have fonts of their own."""
        if (style_id, runs) not in self._rich_texts:
            own = self.styles[style_id]
            styled = [(text, own if font is None else own._replace(**self._read_font(font))) for text, font in runs]
            self._rich_texts[style_id, runs] = flatten_runs(self.styles, style_id, styled)
        return self._rich_texts[style_id, runs]

    def _entry(self, list_name: str, index: str | None) -> Element:
        entries, position = self._lists.get(list_name, _NOTHING), int(to_number(index))
        entry = entries[position] if 0 <= position < len(entries) else _NOTHING
        if local_name(entry.tag) == "AlternateContent":
            return next(entry.iterfind("{*}Fallback/*"), _NOTHING)
        return entry

    def _read_style(self, index: str) -> Style:
        entry = self._entry("cellXfs", index)
        alignment = children(entry).get("alignment", _NOTHING)
        return Style(
            **self._font(entry.get("fontId")),
            **self._border(entry.get("borderId")),
            fill=self._fill(entry.get("fillId")),
            horizontal=excel_styles.HORIZONTAL.get(alignment.get("horizontal", ""), ""),
            vertical=excel_styles.VERTICAL.get(alignment.get("vertical", ""), ""),
            indent=excel_styles.indent(to_number(alignment.get("indent"))),
            rotation=excel_styles.rotation(int(to_number(alignment.get("textRotation")))),
            wrap=is_true(alignment.get("wrapText")),
            shrink=is_true(alignment.get("shrinkToFit")),
            number_format=excel_styles.number_format(self._codes.get(int(to_number(entry.get("numFmtId"))), "")),
        )

    def _read_font(self, entry: Element) -> dict[str, Any]:
        font = children(entry)
        values = {name: element.get("val", "true") for name, element in font.items()}
        return {
            "font": values.get("name") or values.get("rFont", ""),
            "size": excel_styles.font_size(to_number(values.get("sz"))),
            "colour": excel_styles.font_colour(self._colours.resolve(font.get("color"))),
            "bold": is_true(values.get("b")),
            "italic": is_true(values.get("i")),
            "strike": is_true(values.get("strike")),
            "underline": values.get("u", "none") not in ("none", "0", "false"),
            "script": {"superscript": 1, "subscript": -1}.get(values.get("vertAlign", ""), 0),
        }

    def _read_fill(self, index: str | None) -> str:
        fill = children(self._entry("fills", index))
        if "gradientFill" in fill:
            first, last = [*fill["gradientFill"].iterfind("*/{*}color"), _NOTHING, _NOTHING][:2]
            return excel_styles.fill("mediumGray", self._colours.resolve(first), self._colours.resolve(last))
        pattern = fill.get("patternFill", _NOTHING)
        colours = (self._colours.resolve(children(pattern).get(name)) for name in ("fgColor", "bgColor"))
        return excel_styles.fill(pattern.get("patternType", "none"), *colours)

    def _read_border(self, index: str | None) -> dict[str, Any]:
        return {
            f"border_{_SIDES[name]}": excel_styles.BORDERS.get(side.get("style", ""), 0)
            for name, side in children(self._entry("borders", index)).items()
            if name in _SIDES
        }
