"""The confidence of labels that were carried from other sheets, which are less sure than a sheet's own."""

from dataclasses import replace

import numpy as np

from cellrole_backend.templates.carrying import Carried
from cellrole_converters.findings import Code, Finding
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure, TableStructure

CARRIED_CONFIDENCE = 0.95  # the most that rests on a carried label
_DISPUTED_CONFIDENCE = 0.5


def credited(structure: Structure, sheet: Sheet, carried: Carried) -> Structure:
    """Cap the confidence of what rests on carried labels, warn where they disagree, and name their sheets."""

    def weighed(table: TableStructure) -> TableStructure:
        cells = sheet.cells_in(table.box)
        if len(disputed := cells[carried.is_disputed[cells]]):
            finding = Finding(Code.DISPUTED_LABELS, (sheet.box_around(disputed),))
            confidence = min(table.confidence, _DISPUTED_CONFIDENCE)
            return replace(table, confidence=confidence, findings=[finding, *table.findings])
        if table.box in carried.boxes or carried.is_carried[cells].any():
            return replace(table, confidence=min(table.confidence, CARRIED_CONFIDENCE))
        return table

    return replace(
        structure,
        confidence=np.where(carried.is_carried, np.float32(CARRIED_CONFIDENCE), structure.confidence),
        tables=list(map(weighed, structure.tables)),
        is_labelled=structure.is_labelled & ~carried.is_carried,
        taught_by="; ".join(carried.taught_by),
    )
