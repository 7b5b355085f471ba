"""Fits starters from nothing: one on all the sheets, and one without each fold, which the scorer learns from."""

import pickle
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from cellrole_backend.experiments.starter.scoring import with_scorers
from cellrole_backend.experiments.starter.training_data import (
    NO_FOLD,
    Original,
    TrainingSheet,
    generated_originals,
    training_entries,
    with_variants,
)
from cellrole_backend.learning.descent import MEMBERS
from cellrole_backend.learning.edges import EDGE_NAMES
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.network import Network
from cellrole_backend.learning.network_fitting import Schedule, fit_network
from cellrole_backend.learning.scans import Activations
from cellrole_backend.learning.sheet_network import Size, layer_shapes
from cellrole_backend.learning.structure_model import CONTEXT_SCALE, CONTEXT_ZERO, LABEL_INPUTS, StructureModel
from cellrole_converters.features.description import FEATURE_COUNT
from cellrole_converters.roles import DEFAULT_ROLES

FROM_NOTHING = Schedule(
    steps=12_000,
    batch_cells=1_500,
    learning_rate=0.0045,
    sheet_dropout=0.4,
    input_dropout=0.15,
    hidden_dropout=0.1,
    weight_decay=0.25,
    labelled_share=0.15,
)
_UNITS = 24  # in the hidden layer of each member of the committee
_SEEN_SHARE = 0.5  # of the context, for each member; members that saw the same would never disagree
_SMALL_SCALE = 0.3  # of the first weights of output layers and gates, against 1 for other layers
_GATE_SPREAD = 1.5  # of the gates' first biases


def fit_starters(
    by_fold: Mapping[int, Sequence[Original]], variants: int, generated: int, schedule: Schedule, processes: int
) -> dict[int, Model]:
    """Give the starter that has not seen each fold, and under NO_FOLD the one that has seen all."""
    run, folds = Parallel(processes), [NO_FOLD, *by_fold]
    with TemporaryDirectory() as folder:  # the described sheets take gigabytes, too much to send to each process
        files = {fold: Path(folder, f"fold {fold}") for fold in folds}
        run(delayed(_describe)(by_fold.get(fold), fold, variants, generated, files[fold]) for fold in folds)
        seen = ([file for other, file in files.items() if other != fold or other == NO_FOLD] for fold in folds)
        networks = dict(zip(folds, run(delayed(_fit_from)(each, schedule) for each in seen), strict=True))
    return with_scorers(networks, by_fold, generated, processes)


def _describe(originals: Sequence[Original] | None, fold: int, variants: int, generated: int, file: Path) -> None:
    sheets = with_variants(originals, variants, seed=fold) if originals else generated_originals(generated, seed=0)
    with file.open("wb") as stream:
        pickle.dump(list(training_entries(sheets)), stream)


def _fit_from(files: Sequence[Path], schedule: Schedule) -> Model:
    return fit_networks([*chain(*(pickle.loads(file.read_bytes()) for file in files))], schedule, Size())


def fit_networks(entries: Sequence[TrainingSheet], schedule: Schedule, size: Size) -> Model:
    """Fit the sheet network with its classifier and its edges. The same entries always give the same model."""
    random = np.random.default_rng(0)
    sheets, chances = [entry.encoded for entry in entries], np.array([entry.weight for entry in entries])
    chances /= chances.sum()
    centre = np.average([each.features.mean(axis=0) for each in sheets], axis=0, weights=chances).astype(np.float32)
    classifier, structure = fit_network(*untrained(centre, size, random), sheets, chances, schedule, random)
    return Model(DEFAULT_ROLES, classifier, frozenset(entry.sheet_hash for entry in entries) - {""}, structure)


def untrained(centre: Activations, size: Size, random: Generator) -> tuple[Network, StructureModel]:
    """Draw random first weights. The classifier and the edges take the context alone."""

    def drawn(inputs: int, outputs: int, scale: float = 1.0) -> Activations:
        return random.standard_normal((inputs, outputs), np.float32) * np.float32(scale * inputs**-0.5)

    parameters = {}
    for name, shape in layer_shapes(FEATURE_COUNT + len(LABEL_INPUTS), size).items():
        parameters[name] = drawn(*shape, _SMALL_SCALE if name.endswith(("_out", "_gates")) else 1.0)
        parameters[f"{name}_bias"] = np.zeros(shape[1], np.float32)
        if name.endswith("_gates"):  # from long memories to that of the nearest cell alone
            parameters[f"{name}_bias"] += random.uniform(-_GATE_SPREAD, _GATE_SPREAD, shape[1])
    edge_weights = np.pad(drawn(size.width, len(EDGE_NAMES), _SMALL_SCALE), ((FEATURE_COUNT, 0), (0, 0)))
    structure = StructureModel(parameters, centre, edge_weights, np.zeros(len(EDGE_NAMES), np.float32))

    roles, is_seen = len(DEFAULT_ROLES), random.random((MEMBERS, size.width)) < _SEEN_SHARE
    inner = drawn(size.width, MEMBERS * _UNITS).T * is_seen.repeat(_UNITS, axis=0) / np.float32(CONTEXT_SCALE)
    return Network(
        np.pad(inner, ((0, 0), (FEATURE_COUNT, 0))),
        -CONTEXT_ZERO * inner.sum(axis=1, keepdims=True),
        drawn(_UNITS, MEMBERS * roles).T.reshape(MEMBERS, roles, _UNITS),
        np.zeros((MEMBERS, roles, 1), np.float32),
        np.arange(roles, dtype=np.int8),
    ), structure
