from dataclasses import replace

import numpy as np
import pytest

from cellrole_backend.experiments.paper.preparation import prepare
from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box


def relabelled(one, box, label):
    return replace(one, labels=Labels.of([*one.labels.rows, LabelledRange(Box.from_a1(box), label)]))


def test_three_classes_are_kept_with_at_most_100_data_cells(labelled):
    long = relabelled(relabelled(labelled("long", 80, fold=0), "A83", "note"), "A3", "other")
    (trial,) = prepare([long, labelled("a", 2, fold=1), labelled("b", 2, fold=1)], seeds=1)
    assert np.bincount(trial.test_cells.classes).tolist() == [1, 100, 2]  # header, data, metadata


def test_each_seed_tests_on_another_fifth_of_the_files(labelled):
    # A file's sheets have its number of rows, by which the test cells tell their file.
    corpus = [labelled(f"file{rows}", rows, sheet=sheet) for rows in range(1, 11) for sheet in "ab"]
    tested = []
    for trial in prepare(corpus, seeds=5):
        files = [f"hash of file{(cells - 3) // 2}" for cells in np.bincount(trial.test_cells.sheets)]
        assert (len(trial.pool), len(files)) == (16, 4)
        assert not set(files) & set(trial.files)
        assert trial.files == [f"hash of file{(len(example.sheet) - 3) // 2}" for example in trial.pool]
        tested += files
    assert len(set(tested)) == 10


def test_a_sheet_with_nothing_to_learn_is_left_out(labelled):
    corpus = [labelled(name, 2, fold=int(name != "a")) for name in "abcd"]
    corpus[1] = relabelled(corpus[1], "A1:B9", "other")
    assert prepare(corpus, seeds=1)[0].files == ["hash of c", "hash of d"]
    with pytest.raises(CellroleError, match="too few sheets"):
        prepare(corpus[:3], seeds=1)
