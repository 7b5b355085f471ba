import time

import numpy as np

from cellrole_converters.corpus import load_corpus
from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES, OTHER, TABLE
from cellrole_converters.samples import generate_samples, write_samples


def test_every_cell_has_a_role_and_the_samples_vary():
    samples = generate_samples(60, seed=0)
    roles = np.concatenate([paint(sample.sheet, sample.ranges, DEFAULT_ROLES) for sample in samples])
    assert set(roles.tolist()) == set(range(OTHER))
    assert {sum(label == TABLE for _, label in sample.ranges) for sample in samples} == {1, 2, 3}
    assert {sample.file.rpartition(".")[2] for sample in samples} == {"csv", "xlsx"}


def test_a_formula_adds_up_to_its_saved_value():
    checked = 0
    for sheet in (sample.sheet for sample in generate_samples(40, seed=1)):
        for cell, top, left, bottom, right in sheet.references:
            inside = (sheet.rows >= top) & (sheet.rows < bottom) & (sheet.columns >= left) & (sheet.columns < right)
            assert np.isclose(np.nansum(sheet.numbers[inside]), sheet.numbers[cell])
            checked += 1
    assert checked > 50


def test_the_files_read_back_as_the_samples(tmp_path):
    write_samples(tmp_path, 20, seed=2)
    read = {labelled.file: labelled for labelled in load_corpus(tmp_path)}
    for sample in generate_samples(20, seed=2):
        assert read[sample.file].ranges == sample.ranges
        for name in ("rows", "columns", "texts", "kinds", "numbers", "flags", "merges"):
            np.testing.assert_array_equal(getattr(read[sample.file].sheet, name), getattr(sample.sheet, name), name)


def test_a_seed_gives_the_same_bytes_at_any_time(tmp_path):
    def written(name, seed):
        write_samples(tmp_path / name, 4, seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    first = written("first", 3)
    time.sleep(2.1)  # a zip file's clock ticks every two seconds
    assert written("again", 3) == first != written("other", 4)
