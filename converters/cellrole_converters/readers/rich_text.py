"""A cell has one style, so text in several fonts takes the font that most of it is in."""

from collections import Counter
from collections.abc import Iterable

from cellrole_converters.sheet import Style


def main_style_id(styles: list[Style], style_id: int, runs: Iterable[tuple[str, Style]]) -> int:
    """The id of a cell's style in the prevailing font of its runs, which is added to `styles` if it differs."""
    letters: Counter[Style] = Counter()
    for text, style in runs:
        if not style.script:  # a footnote's mark may be longer than its figure
            letters[style] += len(text.strip())
    main = max(letters, key=letters.__getitem__, default=styles[style_id])
    if main == styles[style_id]:
        return style_id
    styles.append(main)
    return len(styles) - 1
