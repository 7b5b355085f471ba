import numpy as np
import pytest

from cellrole_backend.learning import model_file
from cellrole_backend.learning.alignment import aligned, aligned_structure, released_features
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.learning.views import ONE_HOT_NAMES, one_hot
from cellrole_backend.studio.live.cache import code_fingerprint
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.description import FEATURE_NAMES, describe
from cellrole_converters.features.koci import koci_features
from cellrole_converters.roles import DEFAULT_ROLES


@pytest.fixture(scope="module", params=["default", "paper"])
def fitted(request, labelled):
    """A model, the names of its features, and a table of them."""
    model, sheet = train_classifier(labelled[:4], DEFAULT_ROLES, Settings.of(request.param), None), labelled[9][0]
    if request.param == "paper":
        return model, ONE_HOT_NAMES, one_hot(koci_features(sheet))
    return model, FEATURE_NAMES, describe(sheet).features


def load_with_features(model, names, path, monkeypatch):
    """Save a model, and load it as a Cellrole whose features are `names` would."""
    model.save(path)
    layout, _ = model_file._CLASSIFIERS[model.preset]
    monkeypatch.setitem(model_file._CLASSIFIERS, model.preset, (layout, names))
    return Model.load(path).classifier


def test_new_and_reordered_features_change_no_answer(fitted, tmp_path, monkeypatch):
    model, names, table = fitted
    random = np.random.default_rng(0)
    order = random.permutation(len(names) + 2)
    wider = np.hstack([table, random.integers(256, size=(len(table), 2)).astype(table.dtype)])
    later_names = [(*names, "new", "newer")[column] for column in order]
    later = load_with_features(model, later_names, tmp_path / "model", monkeypatch)
    np.testing.assert_allclose(later.probabilities(wider[:, order]), model.classifier.probabilities(table), atol=1e-5)


def test_dropped_features_are_held_at_their_typical_values(fitted, tmp_path, monkeypatch):
    model, names, table = fitted
    typical = released_features(model.preset)
    dropped = [column for column, name in enumerate(names) if name in typical][::2]
    held = table.copy()
    held[:, dropped] = [typical[names[column]] for column in dropped]
    later = load_with_features(model, np.delete(names, dropped).tolist(), tmp_path / "model", monkeypatch)
    expected = model.classifier.probabilities(held)
    np.testing.assert_allclose(later.probabilities(np.delete(table, dropped, axis=1)), expected, atol=1e-5)
    assert np.abs(expected - model.classifier.probabilities(table)).max() > 0.05


def test_a_feature_that_cellrole_never_had_is_refused(fitted):
    model, names, _ = fitted
    with pytest.raises(CellroleError, match="needs the feature 'future_"):
        aligned(model.classifier, [f"future_{name}" for name in names], names)


def test_any_change_to_the_code_changes_the_fingerprint(tmp_path):
    for package, limit in (("first", 40), ("same", 40), ("other", 41)):
        (tmp_path / package / "features").mkdir(parents=True)
        (tmp_path / package / "features" / "marks.py").write_text(f"LONG = {limit}")
    first, same, other = (code_fingerprint((tmp_path / package,)) for package in ("first", "same", "other"))
    assert first == same != other


def test_a_structure_model_reads_a_sheet_the_same_whatever_order_its_features_were_stored_in(labelled):
    structure, description = load_starter().structure, describe(labelled[0][0])
    stored = aligned_structure(structure, FEATURE_NAMES, ["retired", *FEATURE_NAMES[::-1]])
    again = aligned_structure(stored, ["retired", *FEATURE_NAMES[::-1]], FEATURE_NAMES)
    assert stored.centre.tolist() == [0, *structure.centre[::-1]]
    table = structure.with_context(description)
    assert np.array_equal(again.with_context(description), table)
    assert np.array_equal(again.edge_odds(table), structure.edge_odds(table))
