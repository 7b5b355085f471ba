"""The model that ships with Cellrole. docs/model-card.md describes it."""

from functools import cache
from pathlib import Path

from cellrole_backend.learning.model import Model

STARTER_PATH = Path(__file__).with_name("starter.model")


@cache
def load_starter() -> Model:
    return Model.load(STARTER_PATH)


def load_model(path: Path | None) -> Model:
    """A team's model file, or else the starter."""
    return Model.load(path) if path else load_starter()
