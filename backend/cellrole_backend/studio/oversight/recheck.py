"""Labels that deserve a second look, by the judgement of a model that has not learned from them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.evidence import gather_evidence
from cellrole_backend.learning.likeness import distances
from cellrole_backend.learning.model import Model
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.roles import DATA, DEFAULT_NAMES, DERIVED, HEADER, OTHER, UNLABELLED
from cellrole_converters.sheet import Indices

_FOLDS = 3
_LAYOUT_DISTANCE = 0.06  # between the profiles of sheets that may share a template, and so a mistake
_LEAST_DOUBT = 1.5
_LEAST_PROBABILITY = 1e-4
_HALF_WEIGHT_CELLS = 1  # a row with so many disputed cells counts half
_MINOR = 0.4  # the weight of a dispute that leaves a table's header, records and totals as they are
_LIKELY = 0.5
_WORD = re.compile(r"[^\W\d]+")


class Suspicion(NamedTuple):
    """Some cells of one sheet for which the model finds another role likelier."""

    position: int  # among the labelled sheets
    strength: float
    cells: Indices
    labelled: str
    likelier: str


def likely_mistakes(sheets: Sequence[LabelledSheet], new_cycle: Callable[[], Cycle]) -> list[Suspicion]:
    """Give each sheet's most doubted row, the worst first.

    Templates have no say. Sheets of one layout are judged together, since one's mistake is pre-labelled on the others.
    """
    cycle = new_cycle()
    lessons, folds = [cycle.lesson(each.sheet, each.roles(cycle.role_set)) for each in sheets], _folds(sheets, cycle)
    found = []
    for fold in set(folds):
        cycle = new_cycle()
        for position, lesson in enumerate(lessons):
            if folds[position] != fold:
                cycle.teach(position, lesson)
        cycle.retrain()
        found += [_worst_row(cycle.model, at, each) for at, each in enumerate(sheets) if folds[at] == fold]
    return _worst_first(each for each in found if each and each.strength >= _LEAST_DOUBT)


def missed_roles(
    sheets: Sequence[LabelledSheet], new_roles: Sequence[str], new_cycle: Callable[[], Cycle]
) -> list[Suspicion]:
    """Give the sheets that lack one of the new roles and probably hold it, the likeliest first.

    Only the sheets that have the role teach it: one that was labelled before it was added would say the opposite.
    """
    found: list[Suspicion] = []
    role_set = new_cycle().role_set
    for role in map(role_set.position, new_roles):
        holders = [each for each in sheets if role in each.roles(role_set)]
        if 0 < len(holders) < len(sheets):
            cycle = new_cycle()
            for key, each in enumerate(holders):
                cycle.teach(key, cycle.lesson(each.sheet, each.roles(role_set)))
            cycle.retrain()
            found += _probable_holders(cycle.model, role, sheets)
    return _worst_first(found)


def _worst_first(found: Iterable[Suspicion]) -> list[Suspicion]:
    return sorted(found, key=lambda each: (-each.strength, each.position))


def _folds(sheets: Sequence[LabelledSheet], cycle: Cycle) -> list[int]:
    digests = [cycle.digest(each.sheet) for each in sheets]
    layouts: list[int] = []
    count = 0
    for position, apart in enumerate(distances(digests, digests)):
        is_new = not position or apart[:position].min() >= _LAYOUT_DISTANCE
        layouts.append(count if is_new else layouts[int(apart[:position].argmin())])
        count += bool(is_new)
    return [layout % _FOLDS for layout in layouts]


def _worst_row(model: Model, position: int, labelled: LabelledSheet) -> Suspicion | None:
    """A row's doubt is the mean log odds against its labels, with a team's own roles taken as their bases."""
    sheet, role_set, roles = labelled.sheet, model.role_set, labelled.roles(model.role_set)
    evidence, given = gather_evidence(model, sheet), role_set.to_base(roles)
    is_of_base = np.array(role_set.bases)[:, None] == np.array(DEFAULT_NAMES)
    odds = np.log(np.maximum(evidence.probabilities @ is_of_base, _LEAST_PROBABILITY))
    seen = odds.argmax(axis=1)[evidence.group_of]
    cells = np.flatnonzero((given != UNLABELLED) & (seen != given) & (seen != OTHER))
    if not len(cells):
        return None
    groups, rows = evidence.group_of[cells], sheet.rows[cells]
    against = odds[groups, seen[cells]] - odds[groups, given[cells]]
    is_major = np.isin(given[cells], (HEADER, DATA, DERIVED)) & np.isin(seen[cells], (HEADER, DATA, DERIVED))
    disputes = np.column_stack([rows, given[cells], seen[cells]])
    distinct, dispute_of, sizes = np.unique(disputes, axis=0, return_inverse=True, return_counts=True)
    strengths = np.bincount(dispute_of, against * np.where(is_major, 1, _MINOR)) / (sizes + _HALF_WEIGHT_CELLS)
    strengths *= np.sqrt(sizes / np.bincount(sheet.rows)[distinct[:, 0]])  # a whole row says more than a part
    worst = cells[dispute_of == strengths.argmax()]
    name = role_set.names[roles[worst[0]]]
    likelier = role_set.names[role_set.position(DEFAULT_NAMES[seen[worst[0]]])]
    return Suspicion(position, float(strengths.max()), worst, name, likelier)


def _probable_holders(model: Model, role: int, sheets: Sequence[LabelledSheet]) -> Iterator[Suspicion]:
    """The model knows few words. If most sheets begin the role's cells as another does, a cell must begin so too."""
    names, painted = model.role_set.names, [(each.sheet, each.roles(model.role_set)) for each in sheets]
    texts = (sheet.texts[roles == role] for sheet, roles in painted if role in roles)
    by_sheet = [set(map(_first_word, each)) - {""} for each in texts]
    openings = Counter(word for words in by_sheet for word in words)
    sheets_alike = sum(any(openings[word] > 1 for word in words) for words in by_sheet)
    is_worded = sheets_alike > len(by_sheet) / 2
    for position, (sheet, roles) in enumerate(painted):
        if role in roles:
            continue
        evidence = gather_evidence(model, sheet)
        chances = evidence.probabilities[evidence.group_of, role]
        cells = np.flatnonzero((chances >= _LIKELY) & (roles != UNLABELLED))
        begins_alike = np.array([_first_word(text) in openings for text in sheet.texts[cells]], bool)
        is_kept = begins_alike | (not is_worded)
        cells, strengths = cells[is_kept], (chances[cells] + begins_alike)[is_kept]
        if len(cells):
            best = cells[strengths.argmax()]
            in_row = cells[sheet.rows[cells] == sheet.rows[best]]
            yield Suspicion(position, float(strengths.max()), in_row, names[roles[best]], names[role])


def _first_word(text: str) -> str:
    return word[0].casefold() if (word := _WORD.search(text)) else ""
