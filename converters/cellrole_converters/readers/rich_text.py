"""A cell has one style, so text in several fonts takes the font that most of it is in. Raised runs stay raised."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cellrole_converters.grammar.footnotes import join_runs
from cellrole_converters.sheet import Style


class RichText(NamedTuple):
    text: str
    style_id: int


def flatten_runs(styles: list[Style], style_id: int, runs: Sequence[tuple[str, Style]]) -> RichText:
    """A cell's text, and its style in the prevailing font of its runs, which is added to `styles` if it differs."""
    letters: Counter[Style] = Counter()
    for text, style in runs:
        if not style.script:  # a footnote's mark may be longer than its figure
            letters[style] += len(text.strip())
    main = max(letters, key=letters.__getitem__, default=styles[style_id])
    if main != styles[style_id]:
        style_id = len(styles)
        styles.append(main)
    return RichText(join_runs((text, style.script > 0) for text, style in runs), style_id)
