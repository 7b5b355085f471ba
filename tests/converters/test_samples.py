import time
from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pytest

from cellrole_backend.cli.running import _demo_files
from cellrole_backend.studio.home import Home
from cellrole_converters.corpus import load_corpus
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED, GROUP_HEADER, HEADER, NOTE, OTHER, TITLE
from cellrole_converters.samples import (
    breakdowns,
    column_kinds,
    generate_samples,
    generate_training_samples,
    kinds,
    printouts,
    totals,
    write_samples,
)
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.table import TableDesign, figures_of
from cellrole_converters.samples.vocabulary import VOCABULARIES
from cellrole_converters.sheet import DeclarationKind, Flag


def referred_to(sheet, cell):
    boxes = sheet.references[sheet.references[:, 0] == cell, 1:]
    return sheet.numbers[np.concatenate([sheet.cells_in(Box(*box)) for box in boxes])]


def test_every_cell_has_a_role_and_the_samples_vary():
    samples = generate_samples(60, seed=0)
    roles = np.concatenate([sample.roles(DEFAULT_ROLES) for sample in samples])
    assert set(roles.tolist()) == set(range(OTHER))
    assert {len(sample.labels.boxes) for sample in samples} == {1, 2, 3}
    assert {sample.file.rpartition(".")[2] for sample in samples} == {"csv", "xlsx"}


def test_the_files_read_back_as_the_samples_and_their_formulas_add_up(tmp_path):
    write_samples(tmp_path, 40, seed=2)
    read = {labelled.file: labelled for labelled in load_corpus(tmp_path)}
    checked = 0
    for sample in generate_samples(40, seed=2):
        sheet = read[sample.file].sheet
        assert read[sample.file].labels == sample.labels
        for name in ("rows", "columns", "texts", "kinds", "numbers", "merges"):
            np.testing.assert_array_equal(getattr(sheet, name), getattr(sample.sheet, name), name)
        for cell in np.flatnonzero(sheet.flags & Flag.FORMULA):
            assert sheet.flags[cell] == sample.sheet.flags[cell]
            assert np.isclose(np.nansum(referred_to(sheet, cell)), sheet.numbers[cell])
            checked += 1
    assert checked > 50


def test_a_seed_gives_the_same_bytes_at_any_time(tmp_path):
    def written(name, seed):
        write_samples(tmp_path / name, 4, seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    first = written("first", 3)
    time.sleep(2.1)  # a zip file's clock ticks every two seconds
    assert written("again", 3) == first != written("other", 4)


@pytest.fixture(scope="module")
def training_samples():
    return generate_training_samples(400, seed=0)


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def numbers_of(rows, column):
    return [figure.number for figure in figures_of(rows, column)]


def test_boxes_hold_the_cells_of_tables_and_no_others(training_samples):
    for sample in training_samples + generate_samples(100, seed=0):
        roles = sample.roles(DEFAULT_ROLES)
        assert roles.min() >= 0
        assert all(text.strip() for text in sample.sheet.texts)
        assert not any(overlap(a, b) for a, b in combinations(sample.labels.boxes, 2))
        in_table, boxed = np.isin(roles, (HEADER, DATA, DERIVED, GROUP_HEADER)), 0
        for box in sample.labels.boxes:
            cells = sample.sheet.cells_in(box)
            own = cells[in_table[cells]]
            boxed += len(own)
            assert sample.sheet.box_around(own)[:2] == box[:2]
            assert (own[0], own[-1]) == (cells[0], cells[-1])
            # Only the titles and footers of printed pages lie inside, on rows of their own.
            strangers = cells[~in_table[cells]]
            assert np.isin(roles[strangers], (TITLE, NOTE)).all()
            assert not np.isin(sample.sheet.rows[strangers], sample.sheet.rows[own]).any()
        assert boxed == in_table.sum()


def test_no_training_cell_lies_under_a_merge(training_samples):
    for sheet in (sample.sheet for sample in training_samples):
        assert not any(overlap(a, b) for a, b in combinations(sheet.merges, 2))
        for top, left, bottom, right in sheet.merges:
            inside = (sheet.rows >= top) & (sheet.rows < bottom) & (sheet.columns >= left) & (sheet.columns < right)
            assert (sheet.rows[inside].tolist(), sheet.columns[inside].tolist()) == ([top], [left])


def test_training_samples_vary_and_follow_their_seed(training_samples):
    roles = np.concatenate([sample.roles(DEFAULT_ROLES) for sample in training_samples])
    assert np.bincount(roles, minlength=OTHER + 1).min() > 50
    assert {len(sample.labels.boxes) for sample in training_samples} >= {0, 1, 2, 3, 4}
    assert min(Counter(sample.file.rpartition(".")[2] for sample in training_samples).values()) > 120
    texts = [sample.sheet.texts.tolist() for sample in training_samples[:10]]
    assert [sample.sheet.texts.tolist() for sample in generate_training_samples(10, seed=0)] == texts
    assert [sample.sheet.texts.tolist() for sample in generate_training_samples(10, seed=1)] != texts


def test_declarations_of_every_kind_fit_their_tables(training_samples):
    seen = set()
    for sample in training_samples + generate_training_samples(600, seed=7):
        sheet, roles = sample.sheet, sample.roles(DEFAULT_ROLES)
        assert sample.file.endswith("xlsx") or not (sheet.declarations or len(sheet.blanks))
        assert not {*map(tuple, sheet.blanks[:, :2])} & {*zip(sheet.rows, sheet.columns, strict=True)}
        for kind, box, _ in sheet.declarations:
            seen.add(kind)
            if kind in (DeclarationKind.TABLE, DeclarationKind.PIVOT):
                assert box in sample.labels.boxes
            elif kind in (DeclarationKind.HEADER, DeclarationKind.TOTALS):
                assert {*roles[sheet.cells_in(box)]} == {HEADER if kind == DeclarationKind.HEADER else DERIVED}
            elif kind in (DeclarationKind.PAGE, DeclarationKind.PRINT_TITLES, DeclarationKind.OUTLINE):
                assert (box.left, box.right) == (0, MAX_COLUMNS)
    assert seen == set(DeclarationKind)


def test_every_language_has_every_topic():
    assert len({frozenset(vocabulary.topics) for vocabulary in VOCABULARIES}) == 1


def test_a_training_formula_refers_to_the_cells_that_give_its_value(training_samples):
    checked = 0
    for sheet in (sample.sheet for sample in training_samples):
        for cell in np.flatnonzero(sheet.flags & Flag.AGGREGATE):
            parts = referred_to(sheet, cell)
            parts = parts if len(parts) else np.zeros(1)  # zeros may be left blank
            results = np.array([f(parts) for f in (np.nansum, np.nanmean, np.nanmedian, np.nanmin, np.nanmax)])
            assert np.abs(results - sheet.numbers[cell]).min() <= 0.5 * len(parts)
            checked += 1
    assert checked > 200


@pytest.mark.parametrize("kind", [kinds.record_list, kinds.figure_table, kinds.statement, kinds.invoice])
def test_derived_rows_add_up(kind):
    checked = 0
    for seed in range(120):
        table = kind(Author(Random(seed)), False)
        for row in (row for row in table.rows if row.role == DERIVED):
            assert row.parts and set(row.parts) <= set(table.rows)
            for column in table.amounts:
                for figure in figures_of([row], column):
                    exact = row.operation(numbers_of(row.parts, column)) - sum(numbers_of(row.subtracted, column))
                    units_lost = (len(row.parts) + 1) / 2 if table.is_rounded else 0.01
                    assert abs(figure.number - exact) <= units_lost / 10**figure.decimals + 0.005 * (
                        row.operation != sum
                    )
                    checked += 1
    assert checked > 30


def test_total_columns_and_rows_of_counts_add_up():
    part_counts = set()
    for seed in range(300):
        table = breakdowns.counts_by_part(Author(Random(seed)), False)
        for row in table.rows:
            for column, parts in table.total_columns.items():
                part_counts.add(len(parts))
                whole = sum(sum(numbers_of([row], part)) for part in parts)
                assert all(number == pytest.approx(whole, abs=0.001) for number in numbers_of([row], column))
            for column in table.amounts if row.parts else []:
                assert sum(numbers_of([row], column)) == sum(numbers_of(row.parts, column))
    assert part_counts == {1, 2, 3, 4, 5, 6}


def test_pages_are_one_table_and_subjects_are_several():
    for seed in range(60):
        assert len(printouts.printed_pages(Author(Random(seed))).tables) == 1
        run = printouts.run_of_subjects(Author(Random(seed)))
        titled = {row for (row, _), cell in run.cells.items() if cell.role == TITLE}
        assert len(run.tables) > 1
        spanned = {row - 1 for (row, _), cell in run.cells.items() if cell.role == HEADER}  # the subject is a name
        assert all({box.top - 1, box.top - 2} & titled or box.top in spanned for box in run.tables)


def test_decoys_do_not_add_up():
    for seed in range(200):
        author = Author(Random(seed))
        table = TableDesign.of([column_kinds.things(author), column_kinds.counts(author)], author.between(4, 9))
        namesake = totals.add_namesake(author, table, 0)
        others = numbers_of([row for row in table.rows if row is not namesake], 1)
        assert namesake.role == DATA
        assert min(others) <= namesake.values[1].number <= max(others) < sum(others)
        totals.enlarge(author, table, table.rows[0], table.rows[1:])
        first, *rest = numbers_of(table.rows, 1)
        assert first > max(rest) and abs(first - sum(rest)) > 0.05 * sum(rest)


def test_the_demo_keeps_the_samples_of_an_earlier_release(tmp_path):
    write_samples(tmp_path / "samples", 3, seed=1)
    before = {path: path.read_bytes() for path in (tmp_path / "samples/files").iterdir()}
    assert {path: path.read_bytes() for path in _demo_files(Home(tmp_path)).paths} == before
