"""Defined names, Excel Tables and pivot tables, which lie outside a worksheet's own part (ECMA-376, 18.5 and 18.10)."""

from collections import defaultdict
from contextlib import suppress
from itertools import islice
from xml.etree.ElementTree import Element

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.archive import DAMAGE, Archive
from cellrole_converters.readers.declared import Declared, box_of
from cellrole_converters.readers.formulas import fixed_ranges
from cellrole_converters.readers.markup import chunks_of, is_true, stream, to_number
from cellrole_converters.readers.xlsx.strings import unescape
from cellrole_converters.sheet import DeclarationKind

_BUILT_IN = "_xlnm."
_FILTER = "_xlnm._FilterDatabase"  # outlives its filter, which the worksheet states itself
_MAX_CHARACTERS = 1_000_000  # of the formulas of a workbook's names; further names are dropped
_OPENING_CHUNKS = 4  # a part states its range at its start, and may go on to list every item of a pivot table


def read_names(workbook: Element) -> dict[str, Declared]:
    """Begin each sheet's declarations with its defined names. The keys are the sheets' names, casefolded."""
    by_sheet: dict[str, Declared] = defaultdict(Declared)
    characters = 0
    for element in workbook.iterfind("{*}definedNames/{*}definedName"):
        name, text = element.get("name", ""), element.text or ""
        if name == _FILTER or "#REF!" in text or "[" in text:  # old workbooks gather thousands of dead and outside ones
            continue
        if (characters := characters + len(text)) > _MAX_CHARACTERS:
            break
        sheet, boxes = fixed_ranges(unescape(text), may_move=name.startswith(_BUILT_IN))
        name = unescape(name.removeprefix(_BUILT_IN))
        for box in boxes:
            by_sheet[sheet].add_name(name, box, is_hidden=is_true(element.get("hidden")))
    return by_sheet


def read_table(archive: Archive, part: str, declared: Declared) -> None:
    """Declare the Excel Table or the pivot table that a part describes, unless it is missing or damaged."""
    name = ""
    with suppress(CellroleError, *DAMAGE), archive.open(part) as file:
        for tag, element in stream(islice(chunks_of(file), _OPENING_CHUNKS), ("table", "pivotTableDefinition")):
            name, box = name or unescape(element.get("displayName") or element.get("name", "")), element.get("ref")
            if tag == "table":
                rows = to_number(element.get("headerRowCount"), 1), to_number(element.get("totalsRowCount"))
                declared.add_table(DeclarationKind.TABLE, box_of(box), name, *rows)
                return
            if tag == "location":
                declared.add_table(DeclarationKind.PIVOT, box_of(box), name, to_number(element.get("firstDataRow")))
                return
