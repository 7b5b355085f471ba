"""The tree of row labels, from group headers, indents, bold type, sums and labels that recur.

Each kind of evidence says which rows head others, and where their members stop. Rows are positions in the grid.
"""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from cellrole_backend.structure.contents import WORDS, usual_content
from cellrole_backend.structure.grid import Grid, Mask
from cellrole_backend.structure.looks import BULLET, Look, look_of
from cellrole_backend.structure.recurrence import heads_of_runs
from cellrole_backend.structure.totals import says_total
from cellrole_backend.structure.wholes import fits_as_whole
from cellrole_converters.features.words import STATISTIC, TOTAL, topics_of, without_total
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL, NO_GROUP, Group

Stops: TypeAlias = dict[int, int]  # for each head, the row after its last member
_TYPED_INDENT = re.compile(rf"\x00(?:\s\s|{BULLET.pattern})")  # in labels that each follow a NUL
_DEEPEST = 12
_MOST_COMPARED = 5_000  # records; a longer table is a log, whose labels recur by chance
_WELL_FILLED = 0.75  # the share of the records that have a label in the column that can nest them


class RowTree(NamedTuple):
    groups: list[Group]
    group_of: Indices  # for each row of the grid
    childless: list[int]  # headings without a record below them
    guessed: tuple[int, ...] = ()  # the label of a record that heads others only because it alone is bold


class _Body:
    """The records and headings of a table, with the look of their labels."""

    def __init__(
        self, grid: Grid, records: Indices, headings: dict[int, tuple[int, ...]], labels: Indices, derived: Mask
    ) -> None:
        self.grid, self.headings, self.derived = grid, headings, derived.tolist()
        self.records = set(records.tolist())
        self.rows = sorted({*self.records, *headings})
        self.end = len(grid.rows)
        self.next = dict(zip(self.rows, [*self.rows[1:], self.end], strict=True))
        labelled = zip(records.tolist(), labels.tolist(), strict=True)
        self.cells: dict[int, tuple[int, ...]] = {row: (cell,) for row, cell in labelled if cell != NO_CELL}
        self.cells |= headings
        self.looks = {row: look_of(grid.known, cells[0]) for row, cells in self.cells.items()}

    def name(self, row: int) -> str:
        cell = self.cells[row][0] if row in self.cells else self.grid.first_cells[row]
        return str(self.grid.known.texts[cell]).strip(" :").casefold()

    def plain_records(self, start: int, stop: int) -> list[int]:
        return [row for row in range(start, stop) if row in self.records and not self.derived[row]]

    def is_bold(self, row: int) -> bool:
        return row in self.looks and self.looks[row].is_bold

    def is_indented(self, row: int, head: int) -> bool:
        return row in self.looks and self.looks[row].is_indented_from(self.looks[head])

    def share_column(self, row: int, other: int) -> bool:
        columns = self.grid.sheet.columns
        return bool(columns[self.cells[row][0]] == columns[self.cells[other][0]])

    def is_outside(self, row: int, head: int) -> bool:
        return row in self.looks and self.looks[row].is_outside(self.looks[head])


def nest_rows(
    grid: Grid,
    records: Indices,
    headings: dict[int, tuple[int, ...]],
    is_label: Mask,
    derived: Mask,
    parts: dict[int, list[int]],
) -> RowTree:
    """`derived` has an entry for each row of the grid, and `parts` gives the rows that a derived row sums."""
    labels = _nesting_labels(grid, records, is_label & (not grid.is_transposed))
    runs = _recurring_runs(grid, records, labels, headings) if is_label.sum() == 1 else {}
    is_headed = headings or runs or any(row < min(each) for row, each in parts.items())
    if not is_headed and not _differ_in_rank(grid, labels) and not _may_be_led_by_bold(grid, labels):
        return RowTree([], np.full(len(grid.rows), NO_GROUP), [])
    body = _Body(grid, records, headings, labels, derived)
    by_indent = _by_indent(body, parts)
    stops = by_indent | _by_sums(body, parts, by_indent)
    by_bold = _by_bold(body, parts, stops)
    if _is_only_picked_out(body, parts, by_bold, stops):
        by_bold = {}
    guessed = [head for head in by_bold if len(by_bold) == 1 and head not in stops and not body.derived[head]]
    stops |= by_bold
    stops |= _by_recurrence(body, parts, {head: last for head, last in runs.items() if head not in by_indent}, stops)
    stops |= _by_headings(body, parts, stops)
    return _tree(body, stops)._replace(guessed=tuple(body.cells[head][0] for head in guessed))


def _nesting_labels(grid: Grid, records: Indices, is_label: Mask) -> Indices:
    """The records' cells in the first column of labels that nearly all have. Indented names go before their codes."""
    columns: list[Indices] = [grid.cells[records, column] for column in np.flatnonzero(is_label)[:_DEEPEST]]
    columns = [cells for cells in columns if (cells != NO_CELL).sum() > _WELL_FILLED * len(cells)][:2]
    if len(columns) == 2 and not _differ_in_rank(grid, columns[0]):
        is_code = usual_content(grid.sheet, columns[0])[0] != WORDS
        if usual_content(grid.sheet, columns[1])[0] == WORDS and (is_code or _differ_in_rank(grid, columns[1])):
            return columns[1]
    return columns[0] if columns else np.full(len(records), NO_CELL)


def _differ_in_rank(grid: Grid, labels: Indices) -> bool:
    """A quick look for any sign of nesting."""
    sheet, labels = grid.sheet, labels[labels != NO_CELL]
    styles = [sheet.styles[style] for style in set(sheet.style_ids[labels].tolist())]
    return (
        len({style.indent for style in styles}) > 1
        or len(set(sheet.columns[labels].tolist())) > 1
        or _TYPED_INDENT.search("\0".join(["", *sheet.texts[labels].tolist()])) is not None
    )


def _may_be_led_by_bold(grid: Grid, labels: Indices) -> bool:
    """Whether some labels are bold and some not, and the first is bold or the last plain."""
    is_bold = grid.known.is_style_bold[grid.sheet.style_ids[labels[labels != NO_CELL]]]
    return bool(is_bold.any() and not is_bold.all() and (is_bold[0] or not is_bold[-1]))


def _recurring_runs(
    grid: Grid, records: Indices, labels: Indices, headings: dict[int, tuple[int, ...]]
) -> dict[int, int]:
    if len(records) > _MOST_COMPARED or (labels == NO_CELL).any():
        return {}
    cells = dict(zip(records.tolist(), labels.tolist(), strict=True)) | {row: each[0] for row, each in headings.items()}
    return heads_of_runs({row: str(grid.known.texts[cells[row]]).strip() for row in sorted(cells)}, headings)


def _by_indent(body: _Body, parts: dict[int, list[int]]) -> Stops:
    """A record heads the more indented ones that follow it, unless it is the total of those before it."""
    stops: Stops = {}
    heads: list[int] = []
    for before, row in zip([-1, *body.rows], body.rows, strict=False):
        closed = False
        while heads and (
            body.is_outside(row, heads[-1]) or (row in body.headings and not body.is_indented(row, heads[-1]))
        ):
            stops[heads.pop()], closed = row, True
        following = body.next[row]
        if row in body.headings or row not in body.looks or not body.is_indented(following, row):
            continue
        if following in body.headings and not body.share_column(row, following):
            continue
        if body.derived[row]:
            is_head = min(parts[row]) > row if row in parts else closed or not body.is_indented(before, row)
        else:
            # An indented total, or a bolder label, is no part of a plain record.
            is_total = body.derived[following] and not body.is_indented(body.next[following], following)
            is_head = not is_total and body.looks[following].is_bold <= body.looks[row].is_bold
        if is_head:
            heads.append(row)
    return stops | dict.fromkeys(heads, body.end)


def _by_sums(body: _Body, parts: dict[int, list[int]], by_indent: Stops) -> Stops:
    """A total heads the parts that follow it. So do the totals that look like it, up to the next total."""
    proven = {row for row, each in parts.items() if row in body.looks and min(each) == body.next[row]}
    proven -= _running_totals(body, parts)
    looks = {body.looks[row]._replace(is_upper=False) for row in proven}
    last_parts = {max(parts[row]) for row in proven}
    stops: Stops = {}
    next_total = next_heading = body.end
    for row in reversed(body.rows):
        if row in proven:
            last = max(parts[row])
            stop = max(stops.get(last, 0), by_indent.get(last, 0), last + 1, by_indent.get(row, 0))
            if stop <= next_heading:
                stops[row] = stop
        elif body.derived[row] and row in body.looks and row not in parts and row not in by_indent:
            stop = min(next_total, next_heading)
            is_alike = body.looks[row]._replace(is_upper=False) in looks and body.next[row] < stop
            # What follows the last part of a sum may lie outside that sum, so there the figures must fit too.
            if is_alike and (row not in last_parts or fits_as_whole(body.grid, row, body.plain_records(row + 1, stop))):
                stops[row] = stop
        next_total = row if body.derived[row] else next_total
        next_heading = row if row in body.headings else next_heading
    # A lone total at the top would only give every record the same group.
    return {} if list(stops) == body.rows[:1] and stops[body.rows[0]] > body.rows[-1] else stops


def _running_totals(body: _Body, parts: dict[int, list[int]]) -> set[int]:
    """Find the totals that follow a total of only some of their parts, as `January to June` follows `First quarter`.

    Such totals overlap, so the one that happens to stand next to the parts is no more their parent than the others.
    """
    return {
        row
        for before, row in pairwise(body.rows)
        if before in parts and row in parts and set(parts[before]) < set(parts[row])
    }


def _by_bold(body: _Body, parts: dict[int, list[int]], record_heads: Stops) -> Stops:
    """A bold record heads the plain rows that follow it, up to the next bold one.

    That holds where the table or the group begins with a bold record, or where bold records open its sections.
    Elsewhere bold type marks totals below their parts, or picks a record out. The result overrides `record_heads`, so
    a head's stop may be the row right after it.
    """
    first_headings: dict[Look, int] = {}
    for row in body.headings:
        first_headings.setdefault(body.looks[row], row)
    # In "Revenue, Costs, Profit", the profit shows that the costs are no part of the revenue.
    beside_plain = {
        part
        for total, each in parts.items()
        if max(each) < total and not all(map(body.is_bold, each))
        for part, following in pairwise(each)
        if body.next.get(part) == following
    }
    stops: Stops = {}
    heads: list[int] = []
    leads = is_opening = True
    opens_sections = _does_bold_open_sections(body, parts)
    for row in body.rows:
        while heads and _ends_bold_head(body, row, heads[-1], first_headings):
            stops[heads.pop()] = row
        if row in body.headings:
            is_opening = not heads
            continue
        leads, is_opening = body.is_bold(row) if is_opening else leads, False
        if (
            (leads or opens_sections)
            and body.is_bold(row)
            and row not in beside_plain
            and not _closes(body, row, parts)
        ):
            heads.append(row)
    stops |= dict.fromkeys(heads, body.end)
    if all(stop <= body.next[head] for head, stop in stops.items()):
        return {}
    # A sum may reach over other bold heads. They are of one rank, unless only the sum tells their rows apart.
    are_distinct = len(set(map(body.name, stops))) == len(stops)
    return {head: stop for head, stop in stops.items() if are_distinct or record_heads.get(head, stop) <= stop}


def _is_only_picked_out(body: _Body, parts: dict[int, list[int]], by_bold: Stops, record_heads: Stops) -> bool:
    """Tell whether the only bold head is one of a kind with the records below it, as a country among others is.

    It is taken to be so if no sum, indent or word makes it their whole, and its figures do not fit one either.
    """
    if len(by_bold) != 1:
        return False
    ((head, stop),) = by_bold.items()
    if head in parts or head in record_heads or topics_of(body.name(head))[0] & (TOTAL | STATISTIC):
        return False
    innermost = [row for row in body.plain_records(head + 1, stop) if row not in record_heads]
    return fits_as_whole(body.grid, head, innermost) is False


def _does_bold_open_sections(body: _Body, parts: dict[int, list[int]]) -> bool:
    """Whether several records are bold, none may total the rows above, and one is derived or two have like rows."""
    bold = [row for row in body.rows if row in body.records and body.is_bold(row)]
    followers = [body.next[row] for row in bold]
    if len(bold) < 2 or not all(row in body.looks and not body.is_bold(row) for row in followers):
        return False
    if any(max(parts[row]) < row if row in parts else says_total(body.grid, row) for row in bold):
        return False
    return any(body.derived[row] for row in bold) or len(set(map(body.name, followers))) < len(followers)


def _ends_bold_head(body: _Body, row: int, head: int, first_headings: dict[Look, int]) -> bool:
    if row not in body.looks:
        return bool(body.derived[row])
    look = body.looks[row]
    if look.is_bold:
        return not body.is_indented(row, head) or (row in body.headings and not body.share_column(row, head))
    if row in body.headings:
        return first_headings[look] < head
    return body.is_indented(head, row) and not body.derived[head]


def _by_recurrence(body: _Body, parts: dict[int, list[int]], runs: dict[int, int], record_heads: Stops) -> Stops:
    """A record heads the recurring labels that follow it, unless its sum or its look says that it closes them."""
    if any(_closes(body, head, parts) or body.looks[body.next[head]].outranks(body.looks[head]) for head in runs):
        return {}
    return {
        head: min(max(runs[head] + 1, record_heads.get(head, 0)), following)
        for head, following in pairwise([*sorted(runs), body.end])
    }


def _closes(body: _Body, row: int, parts: dict[int, list[int]]) -> bool:
    """Whether it is a total of rows above it. A head may equal their sum too, if it splits the same whole anew."""
    is_below = row in parts and max(parts[row]) < row
    return is_below and (says_total(body.grid, row) or any(map(body.is_bold, parts[row])))


def _by_headings(body: _Body, parts: dict[int, list[int]], record_heads: Stops) -> Stops:
    """A group runs to the next heading of its rank, unless its indent, its total or a gap ends it before."""
    stops, parents = _ranked(body)
    first_parts = _first_parts(parts)
    ends_at_gaps = _do_gaps_end_groups(body)
    last_children = {parent: head for head, parent in parents.items()}
    closing_totals = defaultdict[int, list[int]](list)  # how many end each of a parent's groups
    for head, stop in stops.items():
        members = [row for row in range(head + 1, stop) if row in body.records]
        if not members:
            continue
        is_indented, is_innermost = body.is_indented(body.next[head], head), head not in last_children
        for count, row in enumerate(members):
            is_outdented = is_indented and body.is_outside(row, head) and (not body.derived[row] or row in record_heads)
            is_apart = ends_at_gaps and is_innermost and body.grid.after_blank[row] and not body.derived[row]
            if count and (is_outdented or (is_apart and not is_indented) or first_parts.get(row, row) < head):
                del members[count:]
                break
        if _ends_in_grand_total(body, members):
            del members[-1]
        total = _own_total(body, head, members, first_parts)
        totals = next((count for count, row in enumerate(reversed(members)) if not body.derived[row]), 0)
        earlier = closing_totals[parents[head]]
        if total is not None and not (is_indented and body.is_indented(members[-1], head) and not totals):
            is_followed = not all(body.derived[row] for row in members if row > total)
            if is_followed or body.name(head) in body.name(total):
                members, totals = members[: members.index(total) + 1], 1
        if last_children[parents[head]] == head and (earlier or (body.rows[0] < head and parents[head] < 0)):
            # Totals beyond those that close the other groups belong to none of them.
            surplus = totals - max(earlier, default=0)
            members = [row for row in members if surplus <= 0 or row < members[-surplus] or row <= (total or -1)]
        earlier.append(totals)
        stops[head] = members[-1] + 1
    return stops


def _ends_in_grand_total(body: _Body, members: list[int]) -> bool:
    """Tell whether the table's last record is called just `Total`, and follows a total with a name of its own.

    Rates and changes do not add up, so their totals may not be marked as derived.
    """
    if len(members) <= 2 or members[-1] != body.rows[-1] or body.derived[members[-1]]:
        return False
    before, last = map(body.name, members[-2:])
    return not without_total(last) and bool(topics_of(last)[0] & topics_of(before)[0] & TOTAL)


def _ranked(body: _Body) -> tuple[Stops, dict[int, int]]:
    """Where the next heading of no lower rank begins, and each heading's parent, or -1.

    Headings that look alike have as many levels as stand together when they first appear.
    """
    heads = list(body.headings)
    runs: dict[int, int] = {}  # how many alike headings stand together from this one on
    for row in reversed(heads):
        following = body.next[row]
        runs[row] = 1 + (runs[following] if following in runs and body.looks[following] == body.looks[row] else 0)
    stops, parents = dict.fromkeys(heads, body.end), {}
    levels: dict[Look, int] = {}
    above: list[int] = []
    for row in heads:
        look = body.looks[row]
        level = max(0, levels.setdefault(look, runs[row]) - runs[row])
        alike = [depth for depth, head in enumerate(above) if body.looks[head] == look]
        depth = alike[level] if level < len(alike) else len(above)
        if depth == len(above):
            while depth and look.outranks(body.looks[above[depth - 1]]):
                depth -= 1
            if depth and body.next[above[depth - 1]] != row and not body.looks[above[depth - 1]].outranks(look):
                depth -= 1
        depth = min(depth, _DEEPEST)
        stops |= dict.fromkeys(above[depth:], row)
        parents[row] = above[depth - 1] if depth else -1
        above[depth:] = [row]
    return stops, parents


def _first_parts(parts: dict[int, list[int]]) -> dict[int, int]:
    """For each total, the first row that counts towards it, through any subtotals."""
    first: dict[int, int] = {}
    for row in sorted(parts):
        first[row] = min(first.get(part, part) for part in parts[row])
    return first


def _own_total(body: _Body, head: int, members: list[int], first_parts: dict[int, int]) -> int | None:
    """The derived row that bears the group's name, or else the last that sums it from its first record on."""
    totals = [row for row in members[1:] if body.derived[row]]
    named = [row for row in totals if body.name(head) in body.name(row)]
    if named and len(body.name(head)) > 2:
        return min(named, key=lambda row: len(body.name(row)))
    return next((row for row in reversed(totals) if first_parts.get(row) == members[0]), None)


def _do_gaps_end_groups(body: _Body) -> bool:
    """Whether blank rows set groups apart, and are not just a help to the eye among the records."""
    gaps = [row for row in body.rows[1:] if body.grid.after_blank[row] and row - 1 in body.records]
    before_headings = sum(row in body.headings for row in gaps)
    return sum(row in body.records and not body.derived[row] for row in gaps) <= before_headings


def _tree(body: _Body, stops: Stops) -> RowTree:
    """Only the heads that have a record below them become groups."""
    groups: list[Group] = []
    group_of = np.full(body.end, NO_GROUP)
    numbers: dict[int, int] = {}
    above: list[int] = []
    for row in body.rows:
        while above and stops[above[-1]] <= row:
            above.pop()
        if row in body.records and above:
            for parent, head in zip([-1, *above], above, strict=False):
                if head not in numbers:
                    numbers[head] = len(groups)
                    groups.append(Group(body.cells[head], numbers.get(parent, NO_GROUP)))
        group_of[row] = next((numbers[head] for head in reversed(above) if head in numbers), NO_GROUP)
        if row in stops and (len(above) < _DEEPEST or row in body.headings):
            if above and above[-1] in body.records and row in body.headings:
                stops[row] = min(stops[row], stops[above[-1]])
            above.append(row)
    return RowTree(groups, group_of, [row for row in body.headings if row not in numbers])
