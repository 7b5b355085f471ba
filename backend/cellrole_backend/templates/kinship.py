"""Tells which labelled sheets a sheet is related to, by the fixed words that they share, wherever those stand.

Reports of one system are related even if their columns and blocks differ too much for a template to match.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cellrole_backend.templates.marks import SheetMarks
from cellrole_backend.templates.matching import match
from cellrole_backend.templates.template import FEWEST_HEADER_WORDS, Template
from cellrole_converters.sheet import Sheet

_TELLING_WORDS, _TELLING_SHARE = 6, 0.05  # of a template's titles, names, notes and totals
_FEWEST_NAMES, _NAME_SHARE = 3, 0.7  # of its header alone


def are_related(first: Template, second: Template) -> bool:
    """Tell whether two labelled sheets have enough of their words in common."""
    words = [set(each.words["word"].tolist()) for each in (first, second)]
    return len(words[0] & words[1]) >= max(_TELLING_WORDS, _TELLING_SHARE * min(map(len, words)))


def relatives(templates: Sequence[Template], sheet: Sheet) -> list[Template]:
    """Give the templates of the related sheets, those with the most words in common first."""
    marks = SheetMarks.of(sheet)
    words = np.unique(marks.words)

    def shares() -> Iterator[tuple[float, int]]:
        for position, template in enumerate(templates):
            of_header = template.words["word"][template.is_header[template.words["slot"]]]
            is_shared, is_named = (np.isin(np.unique(each), words) for each in (template.words["word"], of_header))
            has_its_words = is_shared.sum() >= max(_TELLING_WORDS, _TELLING_SHARE * len(is_shared))
            has_its_names = is_named.sum() >= max(_FEWEST_NAMES, _NAME_SHARE * len(is_named))
            if has_its_words or has_its_names or (is_shared.sum() >= FEWEST_HEADER_WORDS and match(template, marks)):
                yield -float(is_shared.mean()), position

    return [templates[position] for _, position in sorted(shares())]
