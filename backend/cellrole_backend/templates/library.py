"""A model's templates, with an index of their words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from cellrole_backend.templates.marks import Keys, Marks
from cellrole_backend.templates.matching import WORD_SHARE
from cellrole_backend.templates.template import Template
from cellrole_converters.sheet import Indices


class _Index(NamedTuple):
    keys: Keys  # of all signatures, ascending
    signature_of: Indices  # for each key
    sizes: Indices  # for each signature
    template_of: Indices  # for each signature


@dataclass(frozen=True, eq=False)
class Library:
    templates: tuple[Template, ...] = ()

    def __len__(self) -> int:
        return len(self.templates)

    def extended(self, templates: Iterable[Template | None]) -> Self:
        """Add a generation, in whatever order it comes. It replaces earlier templates of the same sheets."""
        generation = max((each.generation + 1 for each in self.templates), default=0)
        new = [replace(each, generation=generation) if generation else each for each in templates if each]
        new.sort(key=lambda each: (each.name, each.sheet_hash, each.slots.tobytes()))
        relabelled = {each.sheet_hash for each in new}
        return type(self)((*(each for each in self.templates if each.sheet_hash not in relabelled), *new))

    def candidates(self, marks: Marks) -> list[Template]:
        """Give the templates whose words the sheet mostly has, in any row. Those with most of them come first."""
        index, keys = self._index, np.unique(marks.keys)
        starts = index.keys.searchsorted(keys)
        counts = index.keys.searchsorted(keys, "right") - starts
        hits = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        signatures, found = np.unique(index.signature_of[hits], return_counts=True)
        shares, owners = found / index.sizes[signatures], index.template_of[signatures]
        totals, chosen = np.bincount(owners, shares), np.unique(owners[shares >= WORD_SHARE])
        return [self.templates[at] for at in chosen[np.argsort(-totals[chosen], kind="stable")]]

    @cached_property
    def _index(self) -> _Index:
        signatures = [(at, each.keys) for at, template in enumerate(self.templates) for each in template.signatures]
        keys = np.concatenate([np.zeros(0, np.int64), *(keys for _, keys in signatures)])
        sizes, order = np.array([len(keys) for _, keys in signatures], np.intp), np.argsort(keys)
        signature_of = np.repeat(np.arange(len(sizes)), sizes)[order]
        return _Index(keys[order], signature_of, sizes, np.array([at for at, _ in signatures], np.intp))


NO_TEMPLATES = Library()
