"""Excel's terms of appearance as Style fields. The tables are in the order in which xls files number them."""

import re

from cellrole_converters.sheet import Border, Style

CHARACTER_POINTS = 5.25  # the width of a digit in the default font
BOLD_WEIGHT = 600  # the least weight of a bold font
_MAX_POINTS, _MAX_INDENT = 409, 250
HORIZONTAL = {
    "general": "",
    "left": "left",
    "center": "center",
    "right": "right",
    "fill": "fill",
    "justify": "justify",
    "centerContinuous": "across",
    "distributed": "justify",
}
VERTICAL = {"top": "top", "center": "center", "bottom": "", "justify": "justify", "distributed": "justify"}
SCRIPTS = {1: 1, 2: -1}  # superscript and subscript
BORDERS = {
    "none": Border.NONE,
    "thin": Border.THIN,
    "medium": Border.MEDIUM,
    "dashed": Border.DASHED,
    "dotted": Border.DOTTED,
    "thick": Border.THICK,
    "double": Border.DOUBLE,
    "hair": Border.DOTTED,
    **dict.fromkeys(
        ("mediumDashed", "dashDot", "mediumDashDot", "dashDotDot", "mediumDashDotDot", "slantDashDot"), Border.DASHED
    ),
}
# The share of a cell that each pattern inks.
PATTERNS = {
    "none": 0,
    "solid": 1,
    "mediumGray": 0.5,
    "darkGray": 0.75,
    "lightGray": 0.25,
    **{
        weight + lines: share
        for weight, share in (("dark", 0.5), ("light", 0.25))
        for lines in ("Horizontal", "Vertical", "Down", "Up", "Grid", "Trellis")
    },
    "gray125": 0.125,
    "gray0625": 0.0625,
}


def hex_colour(text: str | None) -> str:
    """Give the RRGGBB at the end of `#RRGGBB` or `AARRGGBB`, or an empty string if there is none."""
    digits = (text or "")[-6:].upper()
    return digits if re.fullmatch("[0-9A-F]{6}", digits) else ""


def fill(pattern: str, foreground: str, background: str) -> str:
    """Give the one colour that a pattern looks like from afar."""
    share = PATTERNS.get(pattern, 0)
    if share in (0, 1):
        return foreground if share else ""
    channels = zip(bytes.fromhex(foreground or "000000"), bytes.fromhex(background or "FFFFFF"), strict=True)
    return bytes(round(share * front + (1 - share) * back) for front, back in channels).hex().upper()


def font_colour(colour: str) -> str:
    """Give a font's colour, or an empty string for black, which is the default."""
    return "" if colour == "000000" else colour


def font_size(points: float) -> float:
    """Give a font's size, or the default for one that Excel does not allow."""
    return float(points) if 1 <= points <= _MAX_POINTS else Style().size


def indent(steps: float) -> int:
    """Give an indent in whole steps, within the range that Excel allows."""
    return max(0, min(round(steps), _MAX_INDENT))


def rotation(stored: int) -> int:
    """Give a text's angle in degrees anticlockwise.

    Excel stores 1 to 90 degrees clockwise as 91 to 180. Stacked letters, stored as 255, are read from top to bottom
    too.
    """
    if stored <= 90:
        return max(stored, 0)
    return max(90 - stored, -90)


def number_format(code: str) -> str:
    """Give a format code, or an empty string for General, which is the default."""
    return "" if code.lower() == "general" else code
