"""Ways to divide a table's records into groups."""

from itertools import pairwise

from cellrole_converters.roles import GROUP_HEADER
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Value
from cellrole_converters.samples.column_kinds import ColumnDesign, years
from cellrole_converters.samples.gaps import empty_records
from cellrole_converters.samples.table import RowDesign, TableDesign
from cellrole_converters.samples.totals import add_total, enlarge, total_row

FEWEST_RECORDS = 4  # two groups of two
_FEWEST_FOR_TWO_LEVELS = 8


def _divide(author: Author, rows: list[RowDesign], evenly: bool = False) -> list[list[RowDesign]]:
    """Divide the rows into two or more runs, each of two or more rows."""
    count = author.between(2, max(2, min(len(rows) // 3 + 1, len(rows) // 2, 5)))
    sizes = [2] * count
    for extra in range(len(rows) - 2 * count):
        sizes[extra % count if evenly else author.random.randrange(count)] += 1
    ends = [sum(sizes[:position]) for position in range(count + 1)]
    return [rows[start:stop] for start, stop in pairwise(ends)]


def _repeat_labels(groups: list[list[RowDesign]], column: int) -> None:
    longest = [row.values[column] for row in max(groups, key=len)]
    for group in groups:
        for row, label in zip(group, longest, strict=False):
            row.values[column] = label


def _indent(rows: list[RowDesign]) -> None:
    for row in rows:
        row.indent += 1


def add_headings(author: Author, table: TableDesign, with_totals: bool) -> None:
    """Add group headers, each with a sign that sets it apart from a record that is empty."""
    first_label = table.rows[0].values[0]
    signs = ["colon", "gap", "indent", "recurrence"]
    if isinstance(first_label, str) and first_label != first_label.upper():
        signs.append("capitals")
    is_styled = author.look.group != author.look.body
    chosen = author.random.sample(signs, author.one_of(0, 0, 1, 2) if is_styled else author.one_of(1, 1, 2))
    subtotal = author.one_of("", "word", "name", "name", "bare") if with_totals else ""
    if not with_totals and (is_styled or {"colon", "capitals"} & {*chosen}) and author.chance(0.35):
        empty_records(author, table)
    name_pattern, word = author.say("total_of"), author.say("subtotal")
    gap_below, indents_subtotal = author.chance(0.07), author.chance(0.3)

    def sections(records: list[RowDesign], levels: int) -> tuple[list[RowDesign], list[RowDesign]]:
        """The rows of the groups, and those among them that add up to the whole."""
        groups = _divide(author, records, evenly="recurrence" in chosen)
        if "recurrence" in chosen:
            _repeat_labels(groups, 0)
        rows: list[RowDesign] = []
        summands: list[RowDesign] = []
        for group, name in zip(groups, author.terms("group", len(groups)), strict=True):
            members, parts = sections(group, 1) if levels > 1 and len(group) >= FEWEST_RECORDS else (group[:], group)
            text = (name.upper() if "capitals" in chosen else name) + (":" if "colon" in chosen else "")
            heading = table.new_row(text, GROUP_HEADER)
            heading.gap_above = int("gap" in chosen and bool(rows or len(groups) % 2))
            members[0].gap_above = int(gap_below)
            if "indent" in chosen:
                _indent(members)
            if subtotal:
                label = {"word": word, "name": name_pattern.format(name)}.get(subtotal)
                parts = [total_row(author, table, parts, label)]
                parts[0].indent = int(indents_subtotal and "indent" in chosen)
                members += parts
            rows += [heading, *members]
            summands += parts
        return rows, summands

    table.rows, summands = sections(table.rows, author.one_of(1, 1, 1, 2))
    if with_totals and (not subtotal or author.chance(0.65)):
        add_total(author, table, summands, named=True)


def add_subtotals(author: Author, table: TableDesign) -> None:
    """Divide the records into runs with no headings, and close each with its subtotal."""
    groups = _divide(author, table.rows)
    pattern, gap = author.one_of(author.say("total_of"), author.say("subtotal"), "{}", ""), int(author.chance(0.5))
    table.rows, subtotals = [], []
    for group, name in zip(groups, author.terms("group", len(groups)), strict=True):
        group[0].gap_above = gap if table.rows else 0
        subtotals.append(total_row(author, table, group, pattern.format(name)))
        table.rows += [*group, subtotals[-1]]
    if author.chance(0.7):
        add_total(author, table, subtotals, named=not pattern)


def add_parents(author: Author, table: TableDesign) -> None:
    """Add totals above their parts, on one or two levels, most often without a word for a total."""
    indents, gap = author.chance(0.6), int(author.chance(0.15))
    pattern = author.one_of("{}", "{}", "{}", "{}", author.say("total_of"))
    naming = author.one_of("group", "group", "sibling", "stem", "outline")
    names = iter(author.terms("group", len(table.rows)))
    sibling_names = iter(table.columns[0].draw(len(table.rows)))

    def branches(records: list[RowDesign], levels: int, number: str) -> tuple[list[RowDesign], list[RowDesign]]:
        rows: list[RowDesign] = []
        tops: list[RowDesign] = []
        for position, group in enumerate(_divide(author, records), 1):
            name = str(next(sibling_names) if naming == "sibling" and table.columns[0].is_text else next(names))
            outline = f"{number}{position}."
            if levels > 1 and len(group) >= FEWEST_RECORDS:
                members, parts = branches(group, 1, outline)
            else:
                members, parts = group, group
                for child, row in enumerate(group, 1):
                    if naming == "stem":
                        row.values[0] = f"{name} {child if len(records) % 2 else author.word().lower()}"
                    elif naming == "outline":
                        row.values[0] = f"{outline}{child} {author.phrase()}"
            parent = total_row(
                author, table, parts, f"{outline} {name}" if naming == "outline" else pattern.format(name)
            )
            parent.gap_above = gap if rows else 0
            if indents:
                _indent(members)
            rows += [parent, *members]
            tops.append(parent)
        return rows, tops

    childless = table.rows.pop() if len(table.rows) > FEWEST_RECORDS and indents and author.chance(0.3) else None
    table.rows, tops = branches(table.rows, author.one_of(1, 2), "")
    if childless:
        table.rows.insert(author.one_of(len(table.rows), table.rows.index(author.random.choice(tops))), childless)
        tops.append(childless)
    if author.chance(0.35):
        whole = total_row(author, table, tops, author.one_of(author.phrase(2), author.say("total")))
        if indents and author.chance(0.6):
            _indent(table.rows)
        table.rows.insert(0, whole)
    elif author.chance(0.35):
        add_total(author, table, tops, named=True)


def add_partial_breakdowns(author: Author, table: TableDesign) -> None:
    """Indent records that are only some of the record above them, which therefore stays data."""
    pattern, tops = author.one_of("{}", "{}", author.say("of_which")), []
    for parent, *children in _divide(author, table.rows):
        enlarge(author, table, parent, children)
        _indent(children)
        for child in children:
            if isinstance(child.values[0], str):
                child.values[0] = pattern.format(child.values[0])
        tops.append(parent)
    if author.chance(0.3):
        add_total(author, table, tops, named=True)


def add_outer_labels(author: Author, table: TableDesign, with_totals: bool) -> None:
    """Add one or two first columns whose labels are merged down, written once or repeated."""
    levels = 2 if len(table.rows) >= _FEWEST_FOR_TWO_LEVELS and author.chance(0.45) else 1
    writing = author.one_of("once", "once", "repeated", *["merged"] * 3 * author.look.merges)
    is_regular, has_subtotals = author.chance(0.5), with_totals and author.chance(0.7)
    gap, word, pattern = int(author.chance(0.15)), author.say("subtotal"), author.say("total_of")
    total_is_inner, total_is_first = author.chance(0.5), author.chance(0.2)
    for name in author.terms("section", levels):
        table.insert_column(0, ColumnDesign(name, lambda count: [], is_text=True), [None] * len(table.rows))
    by_year = author.chance(0.2)
    labels: list[list[Value]] = [[*author.terms("group", 5)] for _ in range(levels)]
    if by_year:
        table.columns[0] = years(author)
        labels[0] = [*table.columns[0].draw(5)]

    def runs(records: list[RowDesign], level: int) -> tuple[list[RowDesign], list[RowDesign]]:
        groups = _divide(author, records, is_regular) if len(records) >= FEWEST_RECORDS else [records]
        if is_regular:
            _repeat_labels(groups, levels)
        rows: list[RowDesign] = []
        summands: list[RowDesign] = []
        for group, label in zip(groups, labels[level], strict=False):
            members, parts = runs(group, level + 1) if level + 1 < levels else (group, group)
            closing = []
            if has_subtotals and len(parts) > 1:
                if total_is_inner or not isinstance(label, str):
                    parts = [total_row(author, table, parts, word, level + 1)]
                    members = parts + members if total_is_first else members + parts
                else:
                    parts = closing = [total_row(author, table, parts, pattern.format(label), level)]
            for row in members if writing == "repeated" else members[:1]:
                row.values[level] = label
            if writing == "merged":
                members[0].spans[level] = members[-1]
            members[0].gap_above = gap if rows and not level else 0
            rows += members + closing
            summands += parts
        return rows, summands

    table.rows, summands = runs(table.rows, 0)
    if with_totals and author.chance(0.7):
        table.rows.append(total_row(author, table, summands, author.say("total")))
