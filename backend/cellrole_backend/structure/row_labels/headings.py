"""How far the group of each heading reaches. A heading is a row that names a group and has no values."""

from collections import defaultdict

from cellrole_backend.structure.looks import LabelLook
from cellrole_backend.structure.row_labels.body import DEEPEST_NESTING, Stops, TableBody
from cellrole_converters.features.words import TOTAL, topics_of, without_total

_SHORTEST_TELLING_NAME = 3  # characters; a shorter name is part of other labels by chance


def heads_by_headings(body: TableBody, parts: dict[int, list[int]], record_heads: Stops) -> Stops:
    """Find where each heading's group stops.

    It runs to the next heading of its rank, unless its indent, its total or a gap ends it before.
    """
    stops, parents = _rank_headings(body)
    first_parts = _first_parts(parts)
    ends_at_gaps = _do_gaps_end_groups(body)
    last_children = {parent: head for head, parent in parents.items()}
    closing_totals = defaultdict[int, list[int]](list)  # for each parent, how many totals end each of its groups
    for head, stop in stops.items():
        members = [row for row in range(head + 1, stop) if row in body.records]
        if not members:
            continue
        is_indented = body.is_indented(body.next_row[head], head)
        ends_at_gap = ends_at_gaps and head not in last_children and not is_indented
        for count, row in enumerate(members[1:], 1):
            is_outdented = is_indented and body.is_outside(row, head) and (not body.derived[row] or row in record_heads)
            is_apart = ends_at_gap and body.grid.after_blank[row] and not body.derived[row]
            sums_earlier_rows = first_parts.get(row, row) < head
            if is_outdented or is_apart or sums_earlier_rows:
                del members[count:]
                break
        if _ends_in_grand_total(body, members):
            del members[-1]
        total = _own_total(body, head, members, first_parts)
        n_closing = next((count for count, row in enumerate(reversed(members)) if not body.derived[row]), 0)
        earlier = closing_totals[parents[head]]
        if total is not None and not (is_indented and body.is_indented(members[-1], head) and not n_closing):
            is_followed = not all(body.derived[row] for row in members if row > total)
            if is_followed or body.name(head) in body.name(total):
                members, n_closing = members[: members.index(total) + 1], 1
        if last_children[parents[head]] == head and (earlier or (body.rows[0] < head and parents[head] < 0)):
            # Totals beyond those that close the other groups belong to none of them.
            surplus = n_closing - max(earlier, default=0)
            members = [row for row in members if surplus <= 0 or row < members[-surplus] or row <= (total or -1)]
        earlier.append(n_closing)
        stops[head] = members[-1] + 1
    return stops


def _ends_in_grand_total(body: TableBody, members: list[int]) -> bool:
    """Tell whether the table's last record is called just `Total`, and follows a total with a name of its own.

    Rates and changes do not add up, so their totals may not be marked as derived.
    """
    if len(members) <= 2 or members[-1] != body.rows[-1] or body.derived[members[-1]]:
        return False
    before, last = map(body.name, members[-2:])
    return not without_total(last) and bool(topics_of(last)[0] & topics_of(before)[0] & TOTAL)


def _rank_headings(body: TableBody) -> tuple[Stops, dict[int, int]]:
    """Give the row where the next heading of no lower rank begins, and each heading's parent, or -1.

    Headings that look alike have as many levels as stand together when they first appear.
    """
    heads = list(body.headings)
    runs: dict[int, int] = {}  # how many alike headings stand together from this one on
    for row in reversed(heads):
        following = body.next_row[row]
        runs[row] = 1 + (runs[following] if following in runs and body.looks[following] == body.looks[row] else 0)
    stops, parents = dict.fromkeys(heads, body.end), {}
    levels: dict[LabelLook, int] = {}
    above: list[int] = []
    for row in heads:
        look = body.looks[row]
        level = max(0, levels.setdefault(look, runs[row]) - runs[row])
        alike = [depth for depth, head in enumerate(above) if body.looks[head] == look]
        depth = alike[level] if level < len(alike) else len(above)
        if depth == len(above):
            while depth and look.outranks(body.looks[above[depth - 1]]):
                depth -= 1
            if depth and body.next_row[above[depth - 1]] != row and not body.looks[above[depth - 1]].outranks(look):
                depth -= 1
        depth = min(depth, DEEPEST_NESTING)
        stops |= dict.fromkeys(above[depth:], row)
        parents[row] = above[depth - 1] if depth else -1
        above[depth:] = [row]
    return stops, parents


def _first_parts(parts: dict[int, list[int]]) -> dict[int, int]:
    """Give the first row that counts towards each total, through any subtotals."""
    first: dict[int, int] = {}
    for row in sorted(parts):
        first[row] = min(first.get(part, part) for part in parts[row])
    return first


def _own_total(body: TableBody, head: int, members: list[int], first_parts: dict[int, int]) -> int | None:
    """Find the derived row that bears the group's name, or else the last that sums it from its first record on."""
    totals = [row for row in members[1:] if body.derived[row]]
    named = [row for row in totals if body.name(head) in body.name(row)]
    if named and len(body.name(head)) >= _SHORTEST_TELLING_NAME:
        return min(named, key=lambda row: len(body.name(row)))
    return next((row for row in reversed(totals) if first_parts.get(row) == members[0]), None)


def _do_gaps_end_groups(body: TableBody) -> bool:
    """Tell whether blank rows set groups apart, and are not just a help to the eye among the records."""
    gaps = [row for row in body.rows[1:] if body.grid.after_blank[row] and row - 1 in body.records]
    before_headings = sum(row in body.headings for row in gaps)
    return sum(row in body.records and not body.derived[row] for row in gaps) <= before_headings
