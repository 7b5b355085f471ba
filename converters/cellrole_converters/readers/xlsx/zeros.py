"""Some libraries save 0 as every formula's result, and ask Excel to calculate on loading. Other zeros are real."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from cellrole_converters.findings import Code, Finding
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.formulas import Formula
from cellrole_converters.readers.markup import is_true
from cellrole_converters.sheet import Flag

_PLACEHOLDER_WRITERS = ("124519", "999999")  # the calcId of XlsxWriter and its kin, and of PhpSpreadsheet


class Zero(NamedTuple):
    """A cell whose formula has 0 as its saved result."""

    position: int  # in the draft
    formula: Formula
    row: int
    column: int


def uncalculating_writer(workbook: Element) -> str | None:
    """Give the `calcId` of a workbook that asks to be calculated on loading, and None for any other."""
    settings = workbook.find("{*}calcPr")
    return settings.get("calcId", "") if settings is not None and is_true(settings.get("fullCalcOnLoad")) else None


def settle_zeros(draft: Draft, zeros: list[Zero], writer: str | None) -> None:
    """Show the formulas in place of their zeros if the writer never calculates, or if one of them is a total."""
    if writer in _PLACEHOLDER_WRITERS or any(zero.formula.flags & Flag.AGGREGATE for zero in zeros):
        for position, formula, row, column in zeros:
            draft.replace(position, formula.text_at(row, column))
    else:
        draft.findings += (Finding(Code.ZERO_RESULTS),)
