"""Text in several fonts. A cell has one style, so it takes the font that most of its text is in."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cellrole_converters.grammar.footnotes import join_runs
from cellrole_converters.sheet import Style


class RichText(NamedTuple):
    """A cell's whole text, with the style that stands for its several fonts."""

    text: str
    style_id: int


def flatten_runs(styles: list[Style], style_id: int, runs: Sequence[tuple[str, Style]]) -> RichText:
    """Join a cell's runs, which are its stretches of text in one font, keeping superscripts raised.

    The style of the prevailing font is added to `styles` if it differs from the cell's own.
    """
    letters: Counter[Style] = Counter()
    for text, style in runs:
        if not style.script:  # a footnote's mark may be longer than its figure
            letters[style] += len(text.strip())
    main = max(letters, key=letters.__getitem__, default=styles[style_id])
    if main != styles[style_id]:
        style_id = len(styles)
        styles.append(main)
    return RichText(join_runs((text, style.script > 0) for text, style in runs), style_id)
