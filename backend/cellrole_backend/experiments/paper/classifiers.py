"""Table 1: five classifiers on all labels, with class weights, each tuned by random search over five folds."""

import time
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import loguniform, randint
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, RandomizedSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from cellrole_backend.experiments.paper.preparation import SeedSplit
from cellrole_backend.learning.classes import DATA_CLASS, HEADER_CLASS, METADATA_CLASS, draw
from cellrole_backend.learning.views import one_hot
from cellrole_converters.errors import CellroleError
from cellrole_converters.sheet import Indices

_FOLDS = 5
_TREE_RANGES = {"criterion": ["gini", "entropy"], "max_depth": [12, 24, None], "min_samples_leaf": randint(1, 4)}

# Each classifier, and the ranges to search. The paper states none.
CLASSIFIERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "decision_tree": (DecisionTreeClassifier(), _TREE_RANGES),
    "naive_bayes": (BernoulliNB(), {"alpha": loguniform(0.01, 10)}),
    "random_forest": (RandomForestClassifier(), _TREE_RANGES | {"max_features": ["sqrt", "log2", 0.2]}),
    "svm": (SVC(), {"C": loguniform(1, 100), "gamma": loguniform(0.001, 0.02)}),
    "mlp": (
        MLPClassifier(max_iter=50),
        {
            "hidden_layer_sizes": [(50,), (100,), (100, 50)],
            "alpha": loguniform(1e-4, 0.1),
            "learning_rate_init": loguniform(0.001, 0.01),
        },
    ),
}


class Grades(NamedTuple):
    """A classifier's F1 scores on the test cells. That of a class that is neither true nor guessed is NaN."""

    f1_data: float
    f1_header: float
    f1_metadata: float
    f1_weighted: float  # by each class's number of cells
    training_seconds: float  # of CPU, for one fit on the whole pool
    parameters: str  # those that the search chose


def tune(trial: SeedSplit, name: str, iterations: int, cells: int | None = None) -> Grades:
    """Search within the pool, fit the winner on all of it, and only then look at the test cells."""
    classifier, ranges = CLASSIFIERS[name]
    model = Pipeline([("scale", StandardScaler()), (name, clone(classifier))])
    if "random_state" in classifier.get_params():
        model[name].set_params(random_state=trial.seed)
    table, classes = one_hot(trial.pool_cells.koci), trial.pool_cells.classes
    weights, weights_name = compute_sample_weight("balanced", classes), f"{name}__sample_weight"
    sample, folds = search_folds(trial, cells)
    searcher = RandomizedSearchCV(
        model,
        {f"{name}__{parameter}": values for parameter, values in ranges.items()},
        n_iter=iterations,
        scoring="f1_weighted",
        cv=folds,
        refit=False,
        random_state=trial.seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        searcher.fit(table[sample], classes[sample], **{weights_name: weights[sample]})
        started = time.process_time()
        model.set_params(**searcher.best_params_).fit(table, classes, **{weights_name: weights})
        seconds = time.process_time() - started
    truth, guesses = trial.test_cells.classes, model.predict(one_hot(trial.test_cells.koci))
    data, header, metadata = f1_score(
        truth, guesses, labels=[DATA_CLASS, HEADER_CLASS, METADATA_CLASS], average=None, zero_division=np.nan
    ).tolist()
    chosen = " ".join(
        f"{key.removeprefix(f'{name}__')}={format(value, '.3g') if isinstance(value, float) else value}"
        for key, value in searcher.best_params_.items()
    )
    return Grades(data, header, metadata, f1_score(truth, guesses, average="weighted"), seconds, chosen)


def search_folds(trial: SeedSplit, cells: int | None) -> tuple[Indices, list[tuple[Indices, Indices]]]:
    """Give the pool's cells to search on, and five splits of them by file.

    Each split is a pair of indices into those cells: the ones to fit on, and the ones to score on.
    """
    _, classes, sheets = trial.pool_cells
    sample = draw(np.arange(len(classes)), cells or len(classes))
    files = np.unique(trial.files, return_inverse=True)[1][sheets[sample]]
    folds = list(GroupKFold(_FOLDS).split(sample, groups=files)) if len(np.unique(files)) >= _FOLDS else []
    if not folds or any(len(np.unique(classes[sample[fitted]])) < 2 for fitted, _ in folds):
        raise CellroleError(
            f"table1 takes {_FOLDS} files or more besides the test files, with cells of two classes in several of them;"
            " give more labelled files, or choose other parts"
        )
    return sample, folds
