import numpy as np
import pytest

from cellrole_backend.learning.scans import Packing, scan
from cellrole_backend.learning.sheet_network import Lattice, Layers, Size, layer_shapes

INPUTS, SIZE = 5, Size(width=4, hidden=6, cell_state=2, axis_state=3, blocks=2)


def random_cells(random):
    rows, columns = np.nonzero(random.random((6, 5)) < 0.6)
    return rows, columns, random.standard_normal((len(rows), INPUTS))


def parameters_of(random):
    """In double precision, so that finite differences are exact enough."""
    shapes = layer_shapes(INPUTS, SIZE)
    shapes |= {f"{name}_bias": shape[1:] for name, shape in shapes.items()}
    return {name: 0.4 * random.standard_normal(shape) for name, shape in shapes.items()}


def test_a_scan_gives_each_entry_what_reaches_it_from_either_side():
    # Gates of a half: the state moves halfway to each value that it passes.
    values = np.array([[8, 8], [2, 2], [4, 4], [6, 6]], np.float32)
    states, _ = scan(np.zeros_like(values), values, Packing.both_ways([np.array([0, 1, 0, 0])]))
    assert states.tolist() == [[0, 3.5], [0, 0], [4, 3], [4, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_every_gradient_matches_finite_differences(seed):
    random = np.random.default_rng(seed)
    (rows, columns, inputs), parameters, gradients = random_cells(random), parameters_of(random), {}
    lattice, wanted = Lattice.of(rows, columns, rows // 4), random.standard_normal((len(rows), SIZE.width))
    context, backward = Layers(parameters, gradients).context(inputs, lattice)
    backward(wanted)
    assert gradients.keys() == parameters.keys()
    for name, array in parameters.items():
        step = 1e-7 * random.standard_normal(array.shape)
        moved, _ = Layers(parameters | {name: array + step}).context(inputs, lattice)
        assert ((moved - context) * wanted).sum() == pytest.approx((gradients[name] * step).sum(), rel=1e-2, abs=1e-11)


def test_sheets_in_one_batch_do_not_see_each_other():
    random = np.random.default_rng(0)
    layers, sheets = Layers(parameters_of(random)), [random_cells(random) for _ in range(3)]
    alone = [layers.context(inputs, Lattice.of(rows, columns, rows * 0))[0] for rows, columns, inputs in sheets]
    rows, columns, inputs = map(np.concatenate, zip(*sheets, strict=True))
    together, _ = layers.context(inputs, Lattice.of(rows, columns, np.repeat(range(3), [*map(len, alone)])))
    assert together == pytest.approx(np.concatenate(alone))


@pytest.mark.parametrize("lengths", [(13,), (14, 1), (100, 37, 37, 2), (255, 256)])
def test_long_scans_and_their_gradients_follow_the_recurrence(lengths):
    random = np.random.default_rng(len(lengths))
    sequences = random.permutation(np.repeat(range(len(lengths)), lengths))
    logits, values, wanted, step = random.standard_normal((4, len(sequences), 2))
    gates, expected = 1 / (1 + np.exp(-2 * logits)), np.zeros_like(values)
    for direction, entries in enumerate((range(len(sequences)), reversed(range(len(sequences))))):
        state = np.zeros(len(lengths))
        for entry in entries:
            expected[entry, direction] = before = state[sequences[entry]]
            state[sequences[entry]] += gates[entry, direction] * (values[entry, direction] - before)
    packing = Packing.both_ways([sequences])
    states, backward = scan(logits, values, packing)
    assert states == pytest.approx(expected)
    # The states are linear in the values, so a step of any size shows their gradient.
    assert (backward(wanted)[1] * step).sum() == pytest.approx((scan(logits, step, packing)[0] * wanted).sum())
