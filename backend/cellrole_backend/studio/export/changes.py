"""The rows of an export's `changes.csv`: each table that differs from the earlier output, and why."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.run_record import TableSummary

Sheets = Mapping[SheetOrigin, list[TableSummary]]


class TableChange(NamedTuple):
    """One row of changes.csv."""

    table: str  # empty for one that is gone
    file: str
    sheet: str
    range: str
    change: str  # added, removed or changed
    differs_in: str
    why: str
    earlier_table: str
    earlier_range: str


def changed_tables(
    before: Sheets, now: Sheets, causes: Mapping[SheetOrigin, str], other_options: Collection[str]
) -> Iterator[TableChange]:
    """Compare two outputs. `causes` has the sheets that follow labels, and `other_options` names those that differ."""
    earlier, later = ({(each.file, each.sheet): each for each in sheets} for sheets in (before, now))
    for place in earlier | later:
        old, new = earlier.get(place), later.get(place)
        if old is None or new is None:
            why = "the sheet is new to this output" if new else "the sheet is gone, or cannot be read"
        elif old.sha256 != new.sha256:
            why = "; ".join(filter(None, ["the file has changed", causes.get(new)]))
        else:
            of_options = f"other options: {', '.join(other_options)}" if other_options else ""
            why = "; ".join(filter(None, [causes.get(new), of_options])) or "the model has learned from other sheets"
        for first, second in _pairs(before[old] if old else [], now[new] if new else []):
            if first != second:
                name, box, *_ = second or ("", "")
                yield TableChange(name, *place, box, *_difference(first, second), why, *(first or ("", ""))[:2])


def _pairs(
    old: list[TableSummary], new: list[TableSummary]
) -> Iterator[tuple[TableSummary | None, TableSummary | None]]:
    """Pair each new table with the first old one that it overlaps and no other has taken."""
    left = {Box.from_a1(table.range): table for table in old}
    for table in new:
        box = Box.from_a1(table.range)
        partner = box if box in left else next((other for other in left if overlap(box, other)), box)
        yield left.pop(partner, None), table
    yield from ((table, None) for table in left.values())


def _difference(old: TableSummary | None, new: TableSummary | None) -> tuple[str, str]:
    if old is None or new is None:
        return "added" if new else "removed", ""
    parts = zip(TableSummary._fields, old, new, strict=True)
    return "changed", "; ".join(name for name, first, second in parts if first != second)
