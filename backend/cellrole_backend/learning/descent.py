"""Train a network by gradient descent, for a fixed number of steps, so that more labels take no more time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Table
from cellrole_backend.learning.network import Network, Weights, one_thread
from cellrole_converters.features.description import FEATURE_COUNT

MEMBERS = 5
BATCH_SIZE = 128
_DROPOUT = 0.3
_MASKS, _MASK_STRIDE = 509, 37  # dropout masks, and how far each step moves on among them
_INNER_SCALE, _OUTER_SCALE = 0.05, 0.1  # the standard deviations of untrained weights, for features that span 1
_CENTRING_BATCHES = 16  # from which the features' means are taken
_RATE_HEADROOM = 1.5  # the learning rate would start this much higher, so it stays level for a third of the steps
_WEIGHT_DECAY = 0.1
_BETA1, _BETA2 = 0.9, 0.99  # how slowly Adam's first and second moments decay
_FIRST_EPSILON, _SECOND_EPSILON = 1e-12, 1e-8  # keep those moments away from zero
_EPSILON_STEPS = 200  # the epsilons are added again after so many steps


class TrainingSet(NamedTuple):
    """The cells that a network learns from."""

    table: Table  # (cells, features)
    allowed: NDArray[np.bool_]  # (cells, outputs): the outputs that would be right
    sample_weight: NDArray[Any]  # how often each cell is drawn


def untrained(roles: int, units: int, random: np.random.Generator) -> Network:
    """Make a committee of networks with random weights, and `units` hidden units in each member."""
    inner = random.standard_normal((MEMBERS * units, FEATURE_COUNT), np.float32) * np.float32(_INNER_SCALE / 255)
    outer = random.standard_normal((MEMBERS, roles, units), np.float32) * np.float32(_OUTER_SCALE)
    inner_bias, outer_bias = np.zeros((len(inner), 1), np.float32), np.zeros((MEMBERS, roles, 1), np.float32)
    return Network(inner, inner_bias, outer, outer_bias, np.arange(roles, dtype=np.int8))


def descend(
    start: Network,
    examples: TrainingSet,
    steps: int,
    learning_rate: float,
    random: np.random.Generator,
    batch_size: int = BATCH_SIZE,
) -> Network:
    """Train a copy of `start` by lowering its cross entropy on random batches of the examples.

    The learning rate falls to zero at the end. Dropout applies to the features, but not to the context.
    """
    chances = examples.sample_weight / examples.sample_weight.sum(dtype=float)
    batches = random.choice(len(examples.table), (steps, batch_size), p=chances)
    centre = examples.table[batches[:_CENTRING_BATCHES].ravel()].mean(axis=0, dtype=np.float32)
    # Drawing a new mask for each step would take longer than the step.
    is_kept = random.random((_MASKS + batch_size, len(centre)), np.float32) >= _DROPOUT
    masks = is_kept / np.float32(255 * (1 - _DROPOUT))
    masks[:, FEATURE_COUNT:] = 1 / 255
    # While it trains, the network takes features that are centred and span 1.
    weights = [
        start.inner * 255,
        start.inner_bias + start.inner @ centre[:, None],
        start.outer.copy(),
        start.outer_bias.copy(),
    ]
    network = Network(weights[0], weights[1], weights[2], weights[3], start.role_of)
    optimisers = [*map(Adam, weights)]
    with one_thread():
        for step, batch in enumerate(batches):
            inputs = examples.table.take(batch, axis=0).astype(np.float32)
            inputs -= centre
            inputs *= masks[step * _MASK_STRIDE % _MASKS :][:batch_size]
            gradients = loss_gradients(network, inputs, examples.allowed.take(batch, axis=0))
            rate = learning_rate * min(1.0, _RATE_HEADROOM * (1 - step / steps))
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.step(gradient, rate)
        inner = network.inner / np.float32(255)
        return replace(network, inner=inner, inner_bias=network.inner_bias - inner @ centre[:, None])


def loss_gradients(network: Network, inputs: Weights, allowed: NDArray[np.bool_]) -> list[Weights]:
    """Give the gradient of the loss for each of the network's four arrays of weights.

    The loss is -log(the probability of the allowed outputs), summed over members and cells. `inputs` has the shape
    (cells, features), and `allowed` the shape (cells, outputs).
    """
    hidden, probabilities = network.forward(inputs)
    wanted = probabilities * allowed.T
    logit_gradient = probabilities - wanted / wanted.sum(axis=1, keepdims=True)
    hidden_gradient = network.outer.transpose(0, 2, 1) @ logit_gradient
    hidden_gradient *= hidden > 0
    hidden_gradient = hidden_gradient.reshape(-1, len(inputs))
    inner, inner_bias = hidden_gradient @ inputs, hidden_gradient.sum(axis=1, keepdims=True)
    outer, outer_bias = logit_gradient @ hidden.transpose(0, 2, 1), logit_gradient.sum(axis=2, keepdims=True)
    return [inner, inner_bias, outer, outer_bias]


class Adam:
    """The AdamW optimiser for one array of weights, which it changes in place."""

    def __init__(self, weights: Weights, weight_decay: float = _WEIGHT_DECAY) -> None:
        self._weights, self._weight_decay, self._steps = weights, weight_decay, 0
        self._first_moment = np.full_like(weights, _FIRST_EPSILON)
        self._second_moment = np.full_like(weights, _SECOND_EPSILON)

    def step(self, gradient: Weights, learning_rate: float) -> None:
        """Take one step. This overwrites `gradient`, which serves as scratch space."""
        self._steps += 1
        self._first_moment *= _BETA1
        self._first_moment += gradient
        self._second_moment *= _BETA2
        self._second_moment += np.square(gradient, out=gradient)
        if self._steps % _EPSILON_STEPS == 0:  # or else an unused weight's sums would dwindle into denormal numbers
            self._first_moment += _FIRST_EPSILON
            self._second_moment += _SECOND_EPSILON
        # The moments are decaying sums. Divided by these bias corrections, they become means.
        first_correction = (1 - _BETA1**self._steps) / (1 - _BETA1)
        second_correction = (1 - _BETA2**self._steps) / (1 - _BETA2)
        np.divide(self._first_moment, np.sqrt(self._second_moment, out=gradient), out=gradient)
        gradient *= learning_rate * second_correction**0.5 / first_correction
        self._weights *= 1 - learning_rate * self._weight_decay
        self._weights -= gradient
