"""Trains a model on an assistant's corrections, for the related sheets that no template fits."""

from collections.abc import Sequence
from typing import NamedTuple

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.structure import Structure, same_tables


class Correction(NamedTuple):
    """An answer that differs from the model's reading."""

    labelled: LabelledSheet
    template: Template
    structure: Structure  # as answered


class Trained(NamedTuple):
    """A model that has learned some corrections, with their templates, by which its related sheets are known."""

    model: Model
    templates: Sequence[Template]


def trained_on_borne_out(first: Model, corrections: Sequence[Correction]) -> Trained | None:
    """Learn those corrections that a model makes by itself once it has learned the other half. There may be none."""
    teacher, halves = Teacher(first.role_set, Settings(), first), (corrections[::2], corrections[1::2])
    borne_out: list[Correction] = []

    def trained(chosen: Sequence[Correction]) -> Model:
        return teacher.trained([each.labelled for each in chosen], is_for_relatives=True)

    for learned, tested in (halves, halves[::-1]) if corrections else ():
        model = trained(learned)
        borne_out += [
            each for each in tested if same_tables(read_structure(model, each.labelled.sheet), each.structure)
        ]
    return Trained(trained(borne_out), [each.template for each in borne_out]) if borne_out else None
