"""Colours given directly, by palette index or by theme."""

import colorsys
from collections.abc import Callable
from functools import cached_property
from xml.etree.ElementTree import Element

from cellrole_converters.readers.excel_styles import hex_colour
from cellrole_converters.readers.markup import children, to_number

_PALETTE_SIZE = 64
_BASIC = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF "
_DEFAULT_PALETTE = (
    _BASIC * 2 + "800000 008000 000080 808000 800080 008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 "
    "0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC "
    "CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 003366 339966 003300 333300 993300 993366 "
    "333399 333333"
)
# In the order in which styles count them, which is not that of the theme's part.
_DEFAULT_THEME = {
    "lt1": "FFFFFF",
    "dk1": "000000",
    "lt2": "E7E6E6",
    "dk2": "44546A",
    "accent1": "4472C4",
    "accent2": "ED7D31",
    "accent3": "A5A5A5",
    "accent4": "FFC000",
    "accent5": "5B9BD5",
    "accent6": "70AD47",
    "hlink": "0563C1",
    "folHlink": "954F72",
}


class Colours:
    """A workbook's palette and theme. The theme is loaded only if a colour needs it."""

    def __init__(self, stylesheet: Element, load_theme: Callable[[], Element]) -> None:
        own_palette = [hex_colour(entry.get("rgb")) for entry in stylesheet.iterfind("{*}colors/{*}indexedColors/*")]
        self._palette = dict(enumerate(_DEFAULT_PALETTE.split())) | dict(enumerate(own_palette[:_PALETTE_SIZE]))
        self._load_theme = load_theme

    @cached_property
    def _theme(self) -> dict[int, str]:
        scheme = self._load_theme().find("{*}themeElements/{*}clrScheme")
        entries = {} if scheme is None else children(scheme)
        own = {
            name: hex_colour(colour.get("lastClr") or colour.get("val"))
            for name, entry in entries.items()
            for colour in entry
        }
        return dict(enumerate(own.get(name) or default for name, default in _DEFAULT_THEME.items()))

    def resolve(self, element: Element | None) -> str:
        """Give a colour element's RRGGBB with its tint applied, or an empty string for the automatic colour."""
        if element is None:
            return ""
        if "theme" in element.attrib:
            colour = self._theme.get(int(to_number(element.get("theme"), -1)), "")
        else:
            colour = hex_colour(element.get("rgb")) or self._palette.get(int(to_number(element.get("indexed"), -1)), "")
        tint = max(-1.0, min(to_number(element.get("tint")), 1.0))
        return _tinted(colour, tint) if colour and tint else colour


def _tinted(colour: str, tint: float) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour)))
    lightness += tint * (lightness if tint < 0 else 1 - lightness)
    return bytes(round(channel * 255) for channel in colorsys.hls_to_rgb(hue, lightness, saturation)).hex().upper()
