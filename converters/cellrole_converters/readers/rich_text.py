"""Text in several fonts. A cell has one style, so it takes the font that most of its text is in."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from cellrole_converters.grammar.footnotes import join_runs
from cellrole_converters.sheet import Style

_CUT = "\uffff"  # where struck-out text was; Unicode reserves this code, so no text holds it
_CUT_NUMBER = re.compile(rf"\d[\s.,]*{_CUT}[\s.,{_CUT}]*\d")
_CUT_SPACE = re.compile(rf"(?<!\S){_CUT}\s*|{_CUT}")


class RichText(NamedTuple):
    """A cell's text, with the style that stands for its several fonts."""

    text: str  # without what is struck out, unless all of it is
    style_id: int
    struck: str = ""  # if a part is struck out, the whole text with ~~ around that part


def flatten_runs(styles: list[Style], style_id: int, runs: Sequence[tuple[str, Style]]) -> RichText:
    """Join a cell's runs, which are its stretches of text in one font, keeping superscripts raised.

    The style of the prevailing font is added to `styles` if it differs from the cell's own.
    """
    is_partly_struck = len({style.strike for text, style in runs if text.strip()}) > 1
    letters: Counter[Style] = Counter()
    for text, style in runs:
        if not (style.script or (is_partly_struck and style.strike)):  # a mark may be longer than its figure
            letters[style] += len(text.strip())
    main = max(letters, key=letters.__getitem__, default=styles[style_id])
    if main != styles[style_id]:
        style_id = len(styles)
        styles.append(main)
    parts = [
        (join_runs((text, style.script > 0) for text, style in group), is_struck)
        for is_struck, group in groupby(runs, lambda run: is_partly_struck and run[1].strike and bool(run[0].strip()))
    ]
    live = "".join([text.replace(text.strip(), _CUT) if is_struck else text for text, is_struck in parts])
    if not is_partly_struck:
        return RichText(live, style_id)
    whole = "".join(
        [text.replace(text.strip(), f"~~{text.strip()}~~") if is_struck else text for text, is_struck in parts]
    )
    # The digits on both sides of a cut would make a number that nobody wrote.
    return RichText(whole if _CUT_NUMBER.search(live) else _CUT_SPACE.sub("", live).rstrip(), style_id, whole)
