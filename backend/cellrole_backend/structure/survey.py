"""What the model claims of each unlabelled sheet. A sheet is read again only if its reading can have changed."""

import weakref
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forecast import Outlook
from cellrole_backend.learning.model import Model
from cellrole_backend.templates.marks import NO_WORD, SheetMarks
from cellrole_backend.templates.template import FEWEST_HEADER_WORDS
from cellrole_converters.findings import LEAST_TRUSTED, Code, has_doubt
from cellrole_converters.identity import sheet_hash
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.extraction import extract_tables

_CHANCE_WITHOUT_TABLES = 0.6
_CHANCE_WITH_A_LOST_BOX = 0.3  # a factor


def outlook_of(sheet: Sheet, structure: Structure) -> Outlook:
    """Give the confidences that `export` would state, and the chance that the whole sheet is right.

    A sheet's tables mostly share a layout, and so are right or wrong together. Their product would be far too low.
    """
    confidences = tuple(table.confidence for table in extract_tables(sheet, structure).tables)
    chance, has_lost_box = min(confidences, default=_CHANCE_WITHOUT_TABLES), has_doubt(structure.findings)
    findings = chain(structure.findings, *(table.findings for table in structure.tables))
    return Outlook(
        round(chance * (_CHANCE_WITH_A_LOST_BOX if has_lost_box else 1), 2),
        confidences,
        is_in_doubt=has_lost_box or min(confidences, default=1) < LEAST_TRUSTED,
        is_disputed=any(finding.code is Code.ASSISTANT_DISAGREES for finding in findings),
    )


class _Basis(NamedTuple):
    """All that a sheet's reading rested on."""

    sheet_hash: str
    words: NDArray[np.int32]
    classifier: Callable[[], object]  # a weak reference, so that earlier models are freed
    sources: list[object]  # the slots of the templates that might match, and the sheet's earlier version


class Survey:
    """The outlooks of a pool's sheets, each known by its key. The one that was read longest ago comes first."""

    def __init__(self, further_sources: Callable[[str, NDArray[np.int32]], list[object]] = lambda *_: []) -> None:
        """`further_sources` gives what else a reading rests on, from the sheet's hash and words."""
        self._further_sources = further_sources
        self.outlooks: dict[int, Outlook] = {}
        self._bases: dict[int, _Basis] = {}

    def note(self, key: int, model: Model, sheet: Sheet, structure: Structure, earlier: object = None) -> Outlook:
        """Record this model's reading of a sheet. `earlier` is the labelled version that it started from."""
        if basis := self._bases.get(key):
            name, words = basis.sheet_hash, basis.words
        else:
            name, words = sheet_hash(sheet), np.setdiff1d(SheetMarks.of(sheet).words, NO_WORD)
        self.outlooks.pop(key, None)
        outlook = self.outlooks[key] = outlook_of(sheet, structure)
        sources = self._sources(model, name, words, earlier)
        self._bases[key] = _Basis(name, words, weakref.ref(model.classifier), sources)
        return outlook

    def forget(self, key: int) -> None:
        """Drop a sheet that is labelled or gone."""
        self.outlooks.pop(key, None)
        self._bases.pop(key, None)

    def is_current(self, key: int, model: Model, earlier: object = None) -> bool:
        """Tell whether this model is sure to read the sheet as it was last read."""
        basis = self._bases.get(key)
        if basis is None or basis.classifier() is not model.classifier:
            return False
        return [*map(id, basis.sources)] == [*map(id, self._sources(model, basis.sheet_hash, basis.words, earlier))]

    def may_be_alike(self, key: int, other: int) -> bool:
        """Tell whether one sheet's labels might carry to the other, by the words that they share."""
        first, second = self._bases.get(key), self._bases.get(other)
        if first is None or second is None:
            return True
        return len(np.intersect1d(first.words, second.words, assume_unique=True)) >= FEWEST_HEADER_WORDS

    def _sources(self, model: Model, name: str, words: NDArray[np.int32], earlier: object) -> list[object]:
        templates = model.templates.candidates(words, name) if model.templates else ()
        return [earlier, *(template.slots for template in templates), *self._further_sources(name, words)]
