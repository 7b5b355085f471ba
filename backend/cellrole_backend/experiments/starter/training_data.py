"""The starter's training sheets with their variants, and how often each is to come up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.learning.truth import EncodedSheet, Truth
from cellrole_backend.learning.variants import variant_of
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.samples import generate_training_samples

NO_FOLD = -1
_GENERATED_SEED = 9001
_GENERATED_WEIGHT = 600  # of all generated sheets together, against 1 for a real sheet in the default convention
OTHER_CONVENTION_WEIGHT, WRITTEN_WEIGHT = 0.3, 0.7  # of a sheet
_ORIGINAL_SHARE = 0.25  # of a sheet's weight; its variants have the rest
_ORDINARY_CELLS = 2_000  # a larger sheet gets fewer variants, as they take long to describe
_ORDINARY_GROUPS, _MOST_GROUPS = 400, 2_500  # a larger folded sheet comes up less often, or never


class Corpus(NamedTuple):
    """Labelled sheets, with what loosens their labels if those follow another convention than Cellrole's."""

    sheets: Sequence[LabelledSheet]
    loosen: Callable[[Truth], Truth] | None = None
    weight: float = 1.0  # of each sheet


class TrainingSheet(NamedTuple):
    """A training sheet or one of its variants. Its weight says how often it is drawn."""

    encoded: EncodedSheet
    weight: float
    sheet_hash: str  # of the sheet that it is a variant of; empty for a generated one


class Original(NamedTuple):
    """A corpus's sheet, with how much it counts."""

    truth: Truth
    weight: float
    sheet_hash: str


def truth_of(labelled: LabelledSheet, has_boxes: bool) -> Truth:
    """Take a corpus's sheet in the default roles. `has_boxes` tells whether the corpus marks tables at all."""
    roles = labelled.roles(DEFAULT_ROLES)
    return Truth.of(labelled.sheet, DEFAULT_ROLES, roles, labelled.labels.boxes, has_boxes)


def originals_by_fold(corpora: Sequence[Corpus]) -> dict[int, list[Original]]:
    """Sort the corpora's sheets by fold. The first corpus that has a sheet counts."""
    by_fold: dict[int, list[Original]] = {}
    seen: set[str] = set()
    for sheets, loosen, weight in corpora:
        has_boxes = any(each.labels.boxes for each in sheets)
        for labelled, fold in zip(sheets, folds_of(sheets), strict=True):
            if (name := sheet_hash(labelled.sheet)) not in seen:
                seen.add(name)
                truth = truth_of(labelled, has_boxes)
                by_fold.setdefault(fold, []).append(Original(loosen(truth) if loosen else truth, weight, name))
    return by_fold


def with_variants(originals: Sequence[Original], variants: int, seed: int) -> Iterator[Original]:
    """Give each sheet and then its variants, which share its weight and borrow only from these sheets."""
    random = np.random.default_rng(seed)
    donors = [each.truth for each in originals if each.weight == 1 and len(each.truth.sheet) <= _ORDINARY_CELLS]
    for truth, weight, name in originals:
        count = int(variants * weight * min(1, _ORDINARY_CELLS / len(truth.sheet)))
        share = max(_ORIGINAL_SHARE, 1 / (count + 1))
        yield Original(truth, weight * share, name)
        for _ in range(count):
            yield Original(variant_of(truth, donors or [truth], random), weight * (1 - share) / count, name)


def generated_originals(count: int, seed: int, weight: float = _GENERATED_WEIGHT) -> Iterator[Original]:
    """Generate sheets that have this weight together."""
    for each in generate_training_samples(count, _GENERATED_SEED + seed):
        yield Original(truth_of(each, has_boxes=True), weight / count, "")


def training_entries(originals: Iterable[Original]) -> Iterator[TrainingSheet]:
    """Describe the sheets for the network."""
    for truth, weight, name in originals:
        encoded = EncodedSheet.of(truth)
        if (groups := len(encoded.rows)) <= _MOST_GROUPS:
            yield TrainingSheet(encoded, weight * min(1, _ORDINARY_GROUPS / groups) ** 0.5, name)
