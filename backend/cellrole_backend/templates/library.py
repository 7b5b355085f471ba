"""A model's templates, with an index of their words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.marks import concatenated_ranges
from cellrole_backend.templates.matching import WORD_SHARE
from cellrole_backend.templates.template import Template
from cellrole_converters.sheet import Indices


class _Index(NamedTuple):
    """The words of all templates, sorted so that a sheet's words can be looked up at once."""

    keys: NDArray[np.int32]  # the words of all signatures, ascending
    signature_of: Indices  # for each key
    sizes: Indices  # for each signature, its number of keys
    template_of: Indices  # for each signature
    generation_ranks: Indices  # for each template, from 0 for the oldest generation


@dataclass(frozen=True, eq=False)
class Library:
    """The templates of a model. Those that were added together are one generation."""

    templates: tuple[Template, ...] = ()

    def __len__(self) -> int:
        return len(self.templates)

    def extended(self, templates: Iterable[Template]) -> Self:
        """Give a library with these templates as a new generation, which replaces earlier ones of the same sheets.

        The result does not depend on their order. One with half a hash may be another sheet's, and stays.
        """
        generation = max((each.generation + 1 for each in self.templates), default=0)
        new = [replace(each, generation=generation) if generation else each for each in templates]
        new.sort(key=lambda each: (each.name, each.sheet_hash, each.slots.tobytes(), each.bands.tobytes()))
        relabelled = {each.sheet_hash for each in new}
        return type(self)((*(each for each in self.templates if each.sheet_hash not in relabelled), *new))

    def candidates(self, words: NDArray[np.int32], sheet_hash: str) -> Iterator[Template]:
        """Give the templates whose words the sheet mostly has, in any row and column.

        The sheet's own template comes first, then later generations, and within a generation those with most words.
        """
        index, keys = self._index, np.unique(words)
        starts = index.keys.searchsorted(keys)
        hits = concatenated_ranges(starts, index.keys.searchsorted(keys, "right") - starts)
        shares = np.bincount(index.signature_of[hits], minlength=len(index.sizes)) / index.sizes
        chosen = np.flatnonzero(np.bincount(index.template_of[shares >= WORD_SHARE]))
        total_shares = np.bincount(index.template_of, shares)[chosen]
        is_of_another_sheet = np.array([not self.templates[number].is_of(sheet_hash) for number in chosen], bool)
        order = np.lexsort((-total_shares, -index.generation_ranks[chosen], is_of_another_sheet))
        return (self.templates[number] for number in chosen[order])

    @cached_property
    def _index(self) -> _Index:
        signatures = [signature for template in self.templates for signature in template.signatures]
        keys = np.concatenate([np.zeros(0, np.int64), *(signature.keys for signature in signatures)]).astype(np.int32)
        sizes = np.array([len(signature.keys) for signature in signatures], np.intp)
        signature_counts = np.array([len(template.signatures) for template in self.templates], np.intp)
        order = np.argsort(keys)
        return _Index(
            keys=keys[order],
            signature_of=np.repeat(np.arange(len(sizes)), sizes)[order],
            sizes=sizes,
            template_of=np.repeat(np.arange(len(self)), signature_counts),
            generation_ranks=np.unique([template.generation for template in self.templates], return_inverse=True)[1],
        )


NO_TEMPLATES = Library()
