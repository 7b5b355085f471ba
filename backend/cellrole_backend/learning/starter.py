"""The model that ships with Cellrole. docs/model-card.md describes it."""

from functools import cache
from pathlib import Path

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.structure_model import StructureModel
from cellrole_backend.learning.table_scorer import TableScorer

STARTER_PATH = Path(__file__).with_name("starter.model")


@cache
def load_starter() -> Model:
    """Give the packaged model, which is read only once."""
    return Model.load(STARTER_PATH)


def structure_of(model: Model) -> StructureModel:
    """Give the model's own structure model, or else the starter's."""
    structure = model.structure or load_starter().structure
    assert structure is not None
    return structure


def scorer_of(model: Model) -> TableScorer:
    """Give the model's own scorer of tables, or else the starter's."""
    scorer = model.scorer or load_starter().scorer
    assert scorer is not None
    return scorer


def load_model(path: Path | None) -> Model:
    """Read a team's model file, or give the starter if there is no path."""
    return Model.load(path) if path else load_starter()
