"""Records that head other rows, as shown by indents, sums, bold type or labels that recur.

Each rule gives `Stops`. `parts` has the rows that each derived row sums, and `record_heads` what earlier rules found.
"""

from itertools import pairwise

from cellrole_backend.structure.looks import LabelLook
from cellrole_backend.structure.proofs import says_total
from cellrole_backend.structure.row_labels.body import Stops, TableBody
from cellrole_backend.structure.wholes import fits_as_whole
from cellrole_converters.features.words import STATISTIC, TOTAL, topics_of


def heads_by_indent(body: TableBody, parts: dict[int, list[int]]) -> Stops:
    """Find the records that head the more indented ones below them. A total of the rows above it heads none."""
    stops: Stops = {}
    heads: list[int] = []
    for before, row in zip([-1, *body.rows], body.rows, strict=False):
        closed = False
        while heads and (
            body.is_outside(row, heads[-1]) or (row in body.headings and not body.is_indented(row, heads[-1]))
        ):
            stops[heads.pop()], closed = row, True
        following = body.next_row[row]
        if row in body.headings or row not in body.looks or not body.is_indented(following, row):
            continue
        if following in body.headings and not body.share_column(row, following):
            continue
        if body.derived[row]:
            is_head = min(parts[row]) > row if row in parts else closed or not body.is_indented(before, row)
        else:
            # An indented total, or a bolder label, is no part of a plain record.
            is_total = body.derived[following] and not body.is_indented(body.next_row[following], following)
            is_head = not is_total and body.looks[following].is_bold <= body.looks[row].is_bold
        if is_head:
            heads.append(row)
    return stops | dict.fromkeys(heads, body.end)


def heads_by_sums(body: TableBody, parts: dict[int, list[int]], by_indent: Stops) -> Stops:
    """Find the totals that head the parts below them. A total that looks like those heads rows up to the next one."""
    proven = {row for row, each in parts.items() if row in body.looks and min(each) == body.next_row[row]}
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
            is_alike = body.looks[row]._replace(is_upper=False) in looks and body.next_row[row] < stop
            # What follows the last part of a sum may lie outside that sum, so there the figures must fit too.
            if is_alike and (row not in last_parts or fits_as_whole(body.grid, row, body.plain_records(row + 1, stop))):
                stops[row] = stop
        next_total = row if body.derived[row] else next_total
        next_heading = row if row in body.headings else next_heading
    # A lone total at the top would only give every record the same group.
    return {} if list(stops) == body.rows[:1] and stops[body.rows[0]] > body.rows[-1] else stops


def _running_totals(body: TableBody, parts: dict[int, list[int]]) -> set[int]:
    """Find the totals that follow a total of only some of their parts, as `January to June` follows `First quarter`.

    Such totals overlap, so the one that happens to stand next to the parts is no more their parent than the others.
    """
    return {
        row
        for before, row in pairwise(body.rows)
        if before in parts and row in parts and set(parts[before]) < set(parts[row])
    }


def heads_by_bold(body: TableBody, parts: dict[int, list[int]], record_heads: Stops) -> Stops:
    """Find the bold records that head the plain rows below them, up to the next bold one.

    That holds where the table or the group begins with a bold record, or where bold records open its sections.
    Elsewhere bold type marks totals below their parts, or picks a record out. The result overrides `record_heads`, so a
    head's stop may be the row right after it.
    """
    first_headings: dict[LabelLook, int] = {}
    for row in body.headings:
        first_headings.setdefault(body.looks[row], row)
    # In "Revenue, Costs, Profit", the profit shows that the costs are no part of the revenue.
    beside_plain = {
        part
        for total, each in parts.items()
        if max(each) < total and not all(map(body.is_bold, each))
        for part, following in pairwise(each)
        if body.next_row.get(part) == following
    }
    stops: Stops = {}
    heads: list[int] = []
    begins_bold = is_opening = True
    opens_sections = _does_bold_open_sections(body, parts)
    for row in body.rows:
        while heads and _ends_bold_head(body, row, heads[-1], first_headings):
            stops[heads.pop()] = row
        if row in body.headings:
            is_opening = not heads
            continue
        if is_opening:
            begins_bold, is_opening = body.is_bold(row), False
        may_head = (begins_bold or opens_sections) and body.is_bold(row) and row not in beside_plain
        if may_head and not _closes_rows_above(body, row, parts):
            heads.append(row)
    stops |= dict.fromkeys(heads, body.end)
    if all(stop <= body.next_row[head] for head, stop in stops.items()):
        return {}
    # A sum may reach over other bold heads. They are of one rank, unless only the sum tells their rows apart.
    are_distinct = len(set(map(body.name, stops))) == len(stops)
    return {head: stop for head, stop in stops.items() if are_distinct or record_heads.get(head, stop) <= stop}


def is_only_picked_out(body: TableBody, parts: dict[int, list[int]], by_bold: Stops, record_heads: Stops) -> bool:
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


def _does_bold_open_sections(body: TableBody, parts: dict[int, list[int]]) -> bool:
    """Tell whether bold records open the table's sections, although the first record is plain.

    There must be several, none of which may total the rows above it. One of them must be derived, or two must be
    followed by the same label.
    """
    bold = [row for row in body.rows if row in body.records and body.is_bold(row)]
    followers = [body.next_row[row] for row in bold]
    if len(bold) < 2 or not all(row in body.looks and not body.is_bold(row) for row in followers):
        return False
    if any(max(parts[row]) < row if row in parts else says_total(body.grid, row) for row in bold):
        return False
    return any(body.derived[row] for row in bold) or len(set(map(body.name, followers))) < len(followers)


def _ends_bold_head(body: TableBody, row: int, head: int, first_headings: dict[LabelLook, int]) -> bool:
    if row not in body.looks:
        return bool(body.derived[row])
    look = body.looks[row]
    if look.is_bold:
        return not body.is_indented(row, head) or (row in body.headings and not body.share_column(row, head))
    if row in body.headings:
        return first_headings[look] < head
    return body.is_indented(head, row) and not body.derived[head]


def heads_by_recurrence(
    body: TableBody, parts: dict[int, list[int]], runs: dict[int, int], record_heads: Stops
) -> Stops:
    """Find the records that head a recurring run of labels, unless a sum or a look says that they close it."""
    if any(
        _closes_rows_above(body, head, parts) or body.looks[body.next_row[head]].outranks(body.looks[head])
        for head in runs
    ):
        return {}
    return {
        head: min(max(runs[head] + 1, record_heads.get(head, 0)), following)
        for head, following in pairwise([*sorted(runs), body.end])
    }


def _closes_rows_above(body: TableBody, row: int, parts: dict[int, list[int]]) -> bool:
    """Tell whether the row is a total of rows above it.

    To equal their sum is not enough, since a head does so too if it splits the same whole anew.
    """
    is_below = row in parts and max(parts[row]) < row
    return is_below and (says_total(body.grid, row) or any(map(body.is_bold, parts[row])))
