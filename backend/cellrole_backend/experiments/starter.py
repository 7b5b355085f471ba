"""Fit the starter model. docs/model-card.md has the command."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.default_learner import FULL_RATE, LIVE, course_of, lesson_of
from cellrole_backend.learning.descent import descend, untrained
from cellrole_backend.learning.model import Model, sheet_hash
from cellrole_backend.learning.samples import Lesson
from cellrole_backend.learning.starter import STARTER_PATH
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.features.bands import CELL_ARRAYS, both_ends, part_of
from cellrole_converters.features.description import describe
from cellrole_converters.features.grid import Grid, place_in_run, run_starts
from cellrole_converters.labels import paint
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED, GROUP_HEADER, HEADER, UNLABELLED, CellRoles
from cellrole_converters.samples import generate_samples
from cellrole_converters.sheet import Indices, Sheet, Style

_VARIANT_WEIGHT = 0.25
_GENERATED, _GENERATED_SEED = 300, 9001

# Labels that leave a choice, numbered on from the default roles.
_IN_BODY, _LONE_LABEL = len(DEFAULT_ROLES), len(DEFAULT_ROLES) + 1
_CHOICES = [*([role] for role in range(_IN_BODY)), [DATA, DERIVED, GROUP_HEADER], [HEADER, DATA, GROUP_HEADER]]


def fit_starter(corpora: Sequence[Sequence[Lesson]], steps: int = 4_000) -> Model:
    """A corpus weighs as the square root of its size."""
    lessons = [replace(one, weights=one.weights / len(corpus) ** 0.5) for corpus in corpora for one in corpus]
    allowed = np.array([np.isin(range(len(DEFAULT_ROLES)), choice) for choice in _CHOICES])
    random = np.random.default_rng(0)
    start = untrained(len(DEFAULT_ROLES), LIVE.units, random)
    network = descend(start, course_of(lessons, allowed), steps, FULL_RATE, random)
    return Model(DEFAULT_ROLES, network, frozenset(lesson.sheet_hash for lesson in lessons))


def corpus_lessons(corpus: Sequence[LabelledSheet], row_headers: bool = False) -> list[Lesson]:
    """With `row_headers`, the corpus calls row labels headers and marks no totals or groups."""
    pairs = ((one.sheet, paint(one.sheet, one.ranges, DEFAULT_ROLES)) for one in corpus)
    return [
        lesson
        for sheet, roles in pairs
        for lesson in _lessons(sheet, _loosened(sheet, roles) if row_headers else roles)
    ]


def generated_lessons() -> list[Lesson]:
    samples = generate_samples(_GENERATED, _GENERATED_SEED)
    return corpus_lessons([LabelledSheet(sample.file, "", sample.sheet, sample.ranges) for sample in samples])


def _lessons(sheet: Sheet, roles: CellRoles) -> Iterator[Lesson]:
    """Of the sheet as it is and, more faintly, of its variants."""
    cells, name = both_ends(sheet), sheet_hash(sheet)
    sheet, roles = part_of(sheet, cells), roles[cells]
    if (roles == UNLABELLED).all():
        return
    yield lesson_of(describe(sheet), roles, name)
    for variant, kept in _variants(sheet, np.isin(roles, (DATA, _IN_BODY))):
        if (roles[kept] != UNLABELLED).any():
            lesson = lesson_of(describe(variant), roles[kept], name)
            yield replace(lesson, weights=lesson.weights * np.float32(_VARIANT_WEIGHT))


def _variants(sheet: Sheet, is_data: NDArray[np.bool_]) -> Iterator[tuple[Sheet, Indices]]:
    """Without styles, with merged cells as copies, sparsely filled in, and cut narrow; each with its cells' origins."""
    random = np.random.default_rng(len(sheet))
    blank = {name: np.zeros_like(getattr(sheet, name)) for name in ("flags", "style_ids")}
    plain = replace(sheet, styles=(Style(),), merges=sheet.merges[:0], references=sheet.references[:0], **blank)
    yield plain, np.arange(len(sheet))
    if len(sheet.merges):
        widths = np.minimum(Grid.of(sheet).widths, 20)
        copied = np.repeat(np.arange(len(sheet)), widths)
        columns = sheet.columns[copied] + place_in_run(run_starts(copied))[0].astype(np.int32)
        arrays = {name: getattr(plain, name)[copied] for name in CELL_ARRAYS}
        yield replace(replace(plain, **arrays), columns=columns), copied
    sparse = ~is_data | run_starts(sheet.rows) | (random.random(len(sheet)) < random.uniform(0.1, 0.7))
    narrow = sheet.columns <= sheet.columns[np.argmax(is_data)] + random.integers(3)
    for kept in map(np.flatnonzero, (sparse, narrow)):
        yield part_of(plain if random.random() < 0.5 else sheet, kept), kept


def _loosened(sheet: Sheet, roles: CellRoles) -> CellRoles:
    """Keep only what the labels tell under the default convention."""
    grid = Grid.of(sheet)
    is_header = roles == HEADER
    row_labels = is_header & np.logical_or.reduceat(roles == DATA, grid.row_starts)[grid.row_of]
    under_labels = (np.bincount(grid.column_of, row_labels) > 0)[grid.column_of]
    alone = is_header & np.logical_and.reduceat(under_labels, grid.row_starts)[grid.row_of]
    return np.select([row_labels | (roles == DATA), alone], [_IN_BODY, _LONE_LABEL], roles).astype(np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument(
        "--row-headers", action="append", default=[], type=Path, help="a corpus that calls row labels headers"
    )
    parser.add_argument("-o", "--output", type=Path, default=STARTER_PATH)
    given = parser.parse_args()
    corpora = [
        corpus_lessons(load_corpus(folder), folder in given.row_headers) for folder in given.corpora + given.row_headers
    ]
    fit_starter([*corpora, generated_lessons()]).save(given.output)


if __name__ == "__main__":
    main()
