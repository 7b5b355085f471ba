"""Pays for a preset's first training before anyone waits for it."""

from functools import cache

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.samples import generate_samples


@cache
def warm_up(preset: str) -> None:
    """The paper preset loads scikit-learn as it first trains, which the first submit should not pay for."""
    (sample,), cycle = generate_samples(1, seed=0), Cycle(DEFAULT_ROLES, Settings.of(preset), load_starter())
    cycle.teach(0, cycle.lesson(sample.sheet, paint(sample.sheet, sample.ranges, DEFAULT_ROLES)))
    cycle.retrain()
