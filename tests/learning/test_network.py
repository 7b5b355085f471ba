import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from cellrole_backend.learning.descent import loss_gradients
from cellrole_backend.learning.forest import forest_of
from cellrole_backend.learning.network import Network


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    weights = [random.normal(size=shape) for shape in ((6, 4), (6, 1), (2, 3, 3), (2, 3, 1))]
    network, inputs = Network(*weights, np.arange(3, dtype=np.int8)), random.normal(size=(3, 4))
    allowed = np.array([[1, 0, 0], [0, 1, 1], [0, 0, 1]], bool)

    def loss():
        return -np.log((network.forward(inputs)[1] * allowed.T).sum(axis=1)).sum()

    for array, gradient in zip(weights, loss_gradients(network, inputs, allowed), strict=True):
        for index in np.ndindex(array.shape):
            before = loss()
            array[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-4)


def test_a_forest_as_arrays_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    table, unseen = random.integers(-300, 300, (2, 500, 6)).astype(np.int16)
    fitted = RandomForestClassifier(10, min_samples_leaf=2, random_state=0).fit(table, random.choice([0, 2, 3], 500))
    found = forest_of(fitted, 4).probabilities(unseen)
    assert found[:, [0, 2, 3]] == pytest.approx(fitted.predict_proba(unseen), abs=0.004)
