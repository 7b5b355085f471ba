"""Named ranges, database ranges and data pilot tables, most of which follow the last table of a document."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from cellrole_converters.ranges import Box
from cellrole_converters.readers.declared import Declared, box_of
from cellrole_converters.readers.markup import attributes
from cellrole_converters.readers.ods.names import TABLE
from cellrole_converters.sheet import DeclarationKind

DECLARING = ("named-range", "database-range", "data-pilot-table")
_ADDRESS = re.compile(r"\$?(?:'((?:[^']|'')*+)'|([^.' ]++))\.([$\w]++)(?::(?:\$?(?:'\1'|\2))?\.([$\w]++))?(?: |$)")
_UNNAMED, _BUILT_IN = "__Anonymous_", ("Excel_BuiltIn_", "_xlnm.")  # the last are left over from Excel's files


def ranges_in(addresses: str) -> Iterator[tuple[str, Box]]:
    """Yield the sheet and the box of each address in a list, up to one that is not a range of a single sheet."""
    position = 0
    while address := _ADDRESS.match(addresses, position):
        quoted, plain, first, last = address.groups("")
        yield plain or quoted.replace("''", "'"), box_of(f"{first}:{last or first}")
        position = address.end()


def read_declaration(tag: str, element: Element, by_sheet: Mapping[str, Declared]) -> None:
    """Declare the range of an element whose tag is in DECLARING."""
    own = attributes(element)
    name, address = own.get("name", ""), own.get("cell-range-address") or own.get("target-range-address", "")
    sheet, box = next(ranges_in(address), ("", box_of("")))
    if sheet not in by_sheet or name.startswith(_BUILT_IN):
        return
    declared = by_sheet[sheet]
    if tag == "data-pilot-table":
        # The range begins with a row for the filter button and for each page filter, and then a blank one.
        filters = len(element.findall(f"*[@{TABLE}orientation='page']")) + (own.get("show-filter-button") != "false")
        declared.add(DeclarationKind.PIVOT, box._replace(top=box.top + filters + bool(filters)), name)
    elif tag == "named-range":
        if ".$" in address:  # or else it moves with the cell that uses it
            declared.add_name(name, box)
    elif name and not name.startswith(_UNNAMED):
        declared.add_table(DeclarationKind.TABLE, box, name, own.get("contains-header") != "false")
    elif own.get("display-filter-buttons") == "true":
        declared.add(DeclarationKind.FILTER, box)
