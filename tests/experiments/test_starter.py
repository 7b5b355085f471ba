import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from cellrole_backend.experiments.starter import scoring
from cellrole_backend.experiments.starter.conventions import with_few_totals, with_row_headers
from cellrole_backend.experiments.starter.scoring import Cases, fit_trees
from cellrole_backend.experiments.starter.training_data import Corpus, originals_by_fold, truth_of, with_variants
from cellrole_backend.learning.edges import NO_TABLE
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.variants import variant_of
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.roles import DEFAULT_NAMES, TABLE_ROLES
from cellrole_converters.samples import generate_training_samples, write_samples
from tests.sheets import sheet_of

SALES = [["Shop", "May"], ["Leeds", 10_213], ["York", 32_871], ["Hull", 7_659], ["Yorkshire", 50_743]]
CORPUS = [
    LabelledSheet(sample.file, "", sample.sheet, sample.labels, fold=number % 2)
    for number, sample in enumerate(generate_training_samples(40, seed=2))
]


def allowed_names(loosening, labels):
    ranges = [LabelledRange(Box.from_a1(cells), label) for cells, label in labels.items()]
    truth = loosening(truth_of(LabelledSheet("", "", sheet_of(SALES), Labels.of(ranges)), has_boxes=False))
    return [" ".join(np.array(DEFAULT_NAMES)[row]) for row in truth.allowed]


def test_a_corpus_with_row_headers_does_not_teach_its_convention():
    assert (
        allowed_names(with_row_headers, {"A1:B5": "header", "B2:B5": "data"}) == ["header"] * 2 + ["data derived"] * 8
    )


def test_a_corpus_with_few_totals_does_not_teach_that_a_sum_is_data():
    found = allowed_names(with_few_totals, {"A1:B1": "header", "A2:B5": "data"})
    assert found == ["header"] * 2 + ["data"] * 6 + ["data derived"] * 2


def test_a_variant_is_a_sound_sheet_whose_tables_hold_their_own_cells():
    random, truths = np.random.default_rng(0), [truth_of(each, has_boxes=True) for each in CORPUS]
    for truth in truths * 20:
        variant = variant_of(truth, truths, random)
        sheet, table_of = variant.sheet, variant.table_of
        assert (np.diff(sheet.rows.astype(int) * MAX_COLUMNS + sheet.columns) > 0).all()
        assert min(sheet.rows.min(), sheet.columns.min()) >= 0
        assert (table_of[np.isin(variant.roles, TABLE_ROLES)] != NO_TABLE).all()
        for table in set(table_of.tolist()) - {NO_TABLE}:
            assert (table_of[sheet.cells_in(sheet.box_around(np.flatnonzero(table_of == table)))] == table).all()


def test_a_sheet_that_two_corpora_hold_counts_once_and_shares_its_weight_with_its_variants():
    by_fold = originals_by_fold([Corpus(CORPUS[:4]), Corpus(CORPUS[:2])])
    for fold, originals in by_fold.items():
        hashes = [sheet_hash(each.sheet) for each in CORPUS[:4] if each.fold == fold]
        found = list(with_variants(originals, variants=5, seed=0))
        assert [each.sheet_hash for each in found] == [name for name in hashes for _ in range(6)]
        assert sum(each.weight for each in found) == pytest.approx(2)


def test_boosted_trees_give_the_odds_that_scikit_learn_gives():
    random = np.random.default_rng(0)
    clues = random.standard_normal((600, 4)).astype(np.float32)
    cases = Cases(tuple("abcd"), clues, clues[:, 0] * clues[:, 1] > random.random(600) - 0.3, random.random(600))
    fitted = HistGradientBoostingClassifier(**scoring._BOOSTING).fit(clues, cases.is_right, sample_weight=cases.weights)
    np.testing.assert_allclose(fit_trees(cases).sums(clues)[:, 0], fitted.decision_function(clues), atol=1e-4)


def test_the_documented_command_fits_a_starter_that_finds_a_table(tmp_path):
    write_samples(tmp_path / "corpus", 6, seed=1)
    files = sorted(file.name for file in (tmp_path / "corpus").rglob("*-00*"))
    (tmp_path / "corpus/split.csv").write_text(
        "file,fold\n" + "".join(f"{name},{at % 2}\n" for at, name in enumerate(files))
    )
    options = ["--steps", "150", "--variants", "1", "--generated", "150", "--processes", "1"]
    command = [sys.executable, "-m", "cellrole_backend.experiments.starter", tmp_path / "corpus", *options]
    subprocess.run([*command, "-o", tmp_path / "model", "--by-fold", tmp_path / "folds"], check=True)
    unseen = Model.load(tmp_path / "model").trained_on - Model.load(tmp_path / "folds/without-1.model").trained_on
    assert len(unseen) == 3
    model = Model.load(tmp_path / "model")
    assert model.trained_on == {sheet_hash(each.sheet) for each in load_corpus(tmp_path / "corpus")}
    assert [box.a1 for box in read_structure(model, sheet_of([["Sales in May"], [], *SALES])).boxes] == ["A3:B7"]
