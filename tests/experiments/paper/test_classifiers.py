from dataclasses import replace

import numpy as np
import pytest

from cellrole_backend.experiments.paper.classifiers import search_folds, tune
from cellrole_backend.experiments.paper.preparation import prepare
from cellrole_backend.learning.classes import DATA_CLASS, HEADER_CLASS, METADATA_CLASS
from cellrole_converters.errors import CellroleError


@pytest.fixture(scope="module")
def wide_trial(labelled):
    """Six files of two sheets in the pool, and a test sheet with a title, two headers and four data cells."""
    pool = [labelled(f"file{rows}", rows, 1, sheet) for rows in range(3, 9) for sheet in "ab"]
    return prepare([labelled("file2", 2, 0), *pool], seeds=1)[0]


def with_classes(cells, classes):
    return cells._replace(classes=np.array(classes, np.int8))


@pytest.mark.parametrize(("cells", "searched"), [(None, 168), (100, 100)])
def test_five_folds_keep_each_file_whole(wide_trial, cells, searched):
    sample, folds = search_folds(wide_trial, cells)
    files = np.array(wide_trial.files)[wide_trial.pool_cells.sheets[sample]]
    assert len(folds) == 5
    assert sorted(np.concatenate([scored for _, scored in folds])) == list(range(searched))
    assert not any(set(files[fitted]) & set(files[scored]) for fitted, scored in folds)


def test_grades_are_each_class_f1_and_their_mean_by_size(wide_trial):
    # The guesses are metadata, header twice and data four times.
    truth = [METADATA_CLASS, HEADER_CLASS, *[DATA_CLASS] * 5]
    trial = replace(wide_trial, test_cells=with_classes(wide_trial.test_cells, truth))
    grades = tune(trial, "decision_tree", iterations=2)
    assert grades[:4] == pytest.approx((8 / 9, 2 / 3, 1, (5 * 8 / 9 + 2 / 3 + 1) / 7))


def test_class_weights_let_a_rare_class_outvote_a_common_one(wide_trial):
    # The 12 titles look alike. Four of them are all the metadata, and the other eight a small part of the data.
    classes = wide_trial.pool_cells.classes.copy()
    titles = np.flatnonzero(classes == METADATA_CLASS)
    classes[np.delete(titles, np.s_[::3])] = DATA_CLASS
    trial = replace(wide_trial, pool_cells=with_classes(wide_trial.pool_cells, classes))
    assert tune(trial, "decision_tree", iterations=1).f1_metadata == 1


def test_too_few_files_or_one_class_are_refused(trial, wide_trial):
    all_data = replace(wide_trial, pool_cells=with_classes(wide_trial.pool_cells, [DATA_CLASS] * 168))
    for unfit in (trial, all_data):
        with pytest.raises(CellroleError, match="table1 takes 5 files"):
            tune(unfit, "svm", iterations=10)
