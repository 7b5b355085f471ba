"""Train a network by gradient descent, for a fixed number of steps, so that more labels take no more time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Table
from cellrole_backend.learning.network import Network, Weights, one_thread
from cellrole_converters.features.description import FEATURE_COUNT

MEMBERS = 5
BATCH_SIZE = 128
_DROPOUT = 0.3
_MASKS = 509
_DECAY = 0.1
_MOMENTUM, _MEMORY = 0.9, 0.99
_STEEPEST_SLOPE = 1.0  # a member's norm, for the mean cell of a batch
_NEW_OUTPUT_RATE = 0.3  # as a share of the hidden layer's

Step: TypeAlias = Callable[[list[Weights], float], None]  # takes the gradients and the rate
Optimiser: TypeAlias = Callable[[list[Weights]], Step]  # takes the arrays that its steps change in place


class Course(NamedTuple):
    """Cells to learn from."""

    table: Table
    allowed: NDArray[np.bool_]  # (cells, outputs): the outputs that would be right
    weights: NDArray[Any]  # how often each cell is drawn


def untrained(roles: int, units: int, random: np.random.Generator) -> Network:
    inner = random.standard_normal((MEMBERS * units, FEATURE_COUNT), np.float32) * np.float32(0.05 / 255)
    outer = random.standard_normal((MEMBERS, roles, units), np.float32) * np.float32(0.1)
    inner_bias, outer_bias = np.zeros((len(inner), 1), np.float32), np.zeros((MEMBERS, roles, 1), np.float32)
    return Network(inner, inner_bias, outer, outer_bias, np.arange(roles, dtype=np.int8))


def adam(weights: list[Weights]) -> Step:
    """AdamW, for a network that knows nothing yet. Its steps are of one size, however small the error."""
    optimisers = [*map(Adam, weights)]

    def step(slopes: list[Weights], rate: float) -> None:
        for optimiser, slope in zip(optimisers, slopes, strict=True):
            optimiser.step(slope, rate)

    return step


def gentle(known_outputs: int, batch_size: int) -> Optimiser:
    """Plain steps in proportion to the error, for a network that has much to lose.

    The known outputs keep their weights, since a change there moves every cell alike.
    """

    def optimiser(weights: list[Weights]) -> Step:
        def step(slopes: list[Weights], rate: float) -> None:
            steepness = float(np.linalg.norm(slopes[0])) / len(weights[2]) ** 0.5
            size = rate / max(batch_size, steepness / _STEEPEST_SLOPE)
            for hidden, slope in zip(weights[:2], slopes[:2], strict=True):
                hidden -= size * slope
            for outputs, slope in zip(weights[2:], slopes[2:], strict=True):
                outputs[:, known_outputs:] -= size * _NEW_OUTPUT_RATE * slope[:, known_outputs:]

        return step

    return optimiser


def descend(
    start: Network,
    course: Course,
    steps: int,
    rate: float,
    random: np.random.Generator,
    batch_size: int = BATCH_SIZE,
    optimiser: Optimiser = adam,
) -> Network:
    """Lower the cross entropy, with a rate that falls to zero and with dropout on the features but not the context."""
    batches = random.choice(len(course.table), (steps, batch_size), p=course.weights / course.weights.sum(dtype=float))
    centre = course.table[batches[:16].ravel()].mean(axis=0, dtype=np.float32)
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
    network, take_step = Network(weights[0], weights[1], weights[2], weights[3], start.role_of), optimiser(weights)
    with one_thread():
        for step, batch in enumerate(batches):
            inputs = course.table.take(batch, axis=0).astype(np.float32)
            inputs -= centre
            inputs *= masks[step * 37 % _MASKS :][:batch_size]
            slopes = gradients(network, inputs, course.allowed.take(batch, axis=0))
            take_step(slopes, rate * min(1.0, 1.5 * (1 - step / steps)))
        inner = network.inner / np.float32(255)
        return replace(network, inner=inner, inner_bias=network.inner_bias - inner @ centre[:, None])


def gradients(network: Network, inputs: Weights, allowed: NDArray[np.bool_]) -> list[Weights]:
    """Of -log(the probability of the allowed outputs), summed over members and cells, for each array of weights."""
    hidden, probabilities = network.forward(inputs)
    wanted = probabilities * allowed.T
    errors = probabilities - wanted / wanted.sum(axis=1, keepdims=True)
    blame = network.outer.transpose(0, 2, 1) @ errors
    blame *= hidden > 0
    blame = blame.reshape(-1, len(inputs))
    outer = errors @ hidden.transpose(0, 2, 1)
    return [blame @ inputs, blame.sum(axis=1, keepdims=True), outer, errors.sum(axis=2, keepdims=True)]


class Adam:
    """Changes one array of weights in place."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._steps = weights, 0
        self._sum, self._squares = np.full_like(weights, 1e-12), np.full_like(weights, 1e-8)

    def step(self, slope: Weights, rate: float) -> None:
        """Uses `slope` up as scratch space."""
        self._steps += 1
        self._sum *= _MOMENTUM
        self._sum += slope
        self._squares *= _MEMORY
        self._squares += np.square(slope, out=slope)
        if self._steps % 200 == 0:  # or else an unused weight's sums would dwindle into denormal numbers
            self._sum += 1e-12
            self._squares += 1e-8
        terms = (1 - _MOMENTUM**self._steps) / (1 - _MOMENTUM), (1 - _MEMORY**self._steps) / (1 - _MEMORY)
        np.divide(self._sum, np.sqrt(self._squares, out=slope), out=slope)
        slope *= rate * terms[1] ** 0.5 / terms[0]
        self._weights *= 1 - rate * _DECAY
        self._weights -= slope
