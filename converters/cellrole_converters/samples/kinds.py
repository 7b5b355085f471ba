"""The kinds of table: lists, tables of figures, statements, invoices and rarer forms."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from cellrole_converters.roles import DATA, GROUP_HEADER
from cellrole_converters.samples import column_kinds, gaps, sections, totals
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Figure, Value
from cellrole_converters.samples.column_kinds import ColumnDesign
from cellrole_converters.samples.surroundings import settings
from cellrole_converters.samples.table import RowDesign, TableDesign, figures_of, formatted_like

_FEWEST_WITHOUT_HEADER = 3
_MOST_CELLS = 300
_NARROWEST_OFTEN_SPARSE = 4


def _draw(author: Author, kinds: Sequence[Callable[[Author], ColumnDesign]], count: int = 1) -> list[ColumnDesign]:
    return [kind(author) for kind in author.random.choices(kinds, k=count)]


def _record_count(author: Author, columns: Sequence[ColumnDesign], small: bool, least: int = 1) -> int:
    most = author.one_of(4, 6, 8) if small else author.one_of(3, 6, 8, 8, 12, 12, 20, 40)
    return max(least, min(author.between(max(most // 3, 1 + small), most), _MOST_CELLS // len(columns)))


def _named_apart(author: Author, columns: list[ColumnDesign]) -> list[ColumnDesign]:
    seen: list[Value] = []
    for column in columns:
        if column.name in seen:
            column.name = author.one_of(f"{column.name} {len(seen)}", author.phrase())
        seen.append(column.name)
    return columns


def list_columns(author: Author, small: bool) -> list[ColumnDesign]:
    """Choose the columns of a list: a key or a label or both, and then a mix of other kinds."""
    width = author.between(2, 4) if small else author.one_of(2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, author.between(8, 12))
    key = _draw(author, column_kinds.KEYS)
    first = key if author.chance(0.4) else []
    label = _draw(author, column_kinds.LABELS)
    if not first or author.chance(0.6):
        first += label
    mix = author.one_of(
        column_kinds.WORDS + column_kinds.PATTERNS + column_kinds.MEASURES * 2,
        column_kinds.WORDS + column_kinds.PATTERNS,
        (*column_kinds.MEASURES, column_kinds.constant),
    )
    rest = _draw(author, mix, width - len(first))
    if author.chance(0.6):
        rest.sort(key=lambda column: column.is_measure)
    return _named_apart(author, first + rest)


def _disturb(author: Author, table: TableDesign) -> None:
    """Apply one of the faults of a table with no totals."""
    if len(table.rows) < sections.FEWEST_RECORDS:
        return
    # Among words alone, a record after a blank row could not be told from a new table's header.
    interruptions = [gaps.repeat_header] if table.is_all_text else [gaps.repeat_header, *[gaps.add_blank_rows] * 2]
    faults = [gaps.empty_records] * 3 + [gaps.lose_first_cells, *interruptions]
    if not table.is_computed_across:
        faults += [gaps.thin_out] * (1 if len(table.columns) < _NARROWEST_OFTEN_SPARSE else 2)
    fault = author.random.choice(faults)
    fault(author, table)
    if fault is gaps.thin_out and not table.columns[0].is_text and author.chance(0.5):
        gaps.add_blank_rows(author, table)


def _add_decoys(author: Author, table: TableDesign) -> None:
    labels = [position for position, column in enumerate(table.columns[:2]) if column.is_text]
    if len(table.rows) < totals.FEWEST_RECORDS_AROUND_A_DECOY or not labels:
        return
    if author.chance(0.15):
        totals.add_namesake(author, table, labels[0])
    elif author.chance(0.07):
        totals.name_as_measures(author, table, labels[0])
    elif author.chance(0.08):
        totals.enlarge(author, table, table.rows[0], table.rows[1:])


def _complete(author: Author, table: TableDesign, total_share: float) -> TableDesign:
    """Give a table of records its groups, its totals or its faults."""
    records = table.rows[:]
    with_totals = bool(table.amounts) and len(records) > 1 and author.chance(total_share)
    is_telling = with_totals and totals.sums_are_telling(table, records)
    table.is_rounded = is_telling and author.chance(0.15)
    if len(records) >= sections.FEWEST_RECORDS and author.chance(0.55 if with_totals else 0.22):
        forms: list[Callable[[], None]] = [
            lambda: sections.add_headings(author, table, with_totals),
            lambda: sections.add_outer_labels(author, table, with_totals),
        ]
        if is_telling:
            forms += [forms[0], lambda: sections.add_subtotals(author, table)]
        if is_telling and table.columns[0].is_text:
            forms += [lambda: sections.add_parents(author, table)] * 4
        if table.amounts and table.columns[0].is_text and not table.is_computed_across:
            forms.append(lambda: sections.add_partial_breakdowns(author, table))
        author.random.choice(forms)()
    elif with_totals:
        has_faults = len(records) > sections.FEWEST_RECORDS and author.chance(0.2)
        if has_faults:
            author.one_of(gaps.empty_records, gaps.add_blank_rows)(author, table)
        totals.add_total(author, table, records, named=has_faults)
        if len(records) > 2 and author.chance(0.1):
            totals.add_statistics(author, table, records)
    elif len(records) > 2 and any(column.is_measure for column in table.columns) and author.chance(0.08):
        totals.add_statistics(author, table, records)
    elif author.chance(0.45):
        _disturb(author, table)
    return table


def record_list(author: Author, small: bool) -> TableDesign:
    """Make a list with one record in each row, which may have groups, totals or gaps."""
    columns = list_columns(author, small)
    table = TableDesign.of(columns, _record_count(author, columns, small))
    _add_decoys(author, table)
    if table.amounts and author.chance(0.15):
        totals.add_computed_column(author, table)
    elif author.chance(0.25):
        gaps.lose_values(author, table)
    if len(table.columns) > 3 and author.chance(0.1):
        cut = author.between(2, len(table.columns) - 2)
        left, right = author.terms("spanner", 2)
        for position, column in enumerate(table.columns[1:], 1):
            column.spanners = (right,) if position >= cut else (left,) * (cut > 2)
    elif author.chance(0.05):
        table.columns[0].name = None if len(table.columns) > 2 else table.columns[0].name
    elif len(table.columns) > 2 and len(table.rows) > 2 and author.chance(0.07):
        last = author.one_of(column_kinds.prose, column_kinds.prose, column_kinds.categories, column_kinds.counts)(
            author
        )
        table.insert_column(len(table.columns), replace(last, name=None), last.draw(len(table.rows)))
        return table
    table.has_units = sum(bool(column.unit) for column in table.columns) > 1 and author.chance(0.12)
    return _complete(author, table, total_share=0.4)


def word_list(author: Author, small: bool) -> TableDesign:
    """Make a table of nothing but words."""
    columns = _draw(author, column_kinds.LABELS[:-1]) + _draw(
        author, column_kinds.WORDS, author.one_of(1, 1, 2, 3 - small, 4 - 2 * small)
    )
    table = TableDesign.of(_named_apart(author, columns), _record_count(author, columns, small, least=2))
    return table if small else _complete(author, table, total_share=0)


def catalogue(author: Author, small: bool) -> TableDesign:
    """Make a list of indicators, some named like totals, whose other columns hardly vary."""
    columns = [
        column_kinds.places(author),
        *_draw(author, (*[column_kinds.constant] * 4, column_kinds.codes, column_kinds.readings), author.between(1, 5)),
    ]
    table = TableDesign.of(_named_apart(author, columns), _record_count(author, columns, small, least=4))
    totals.name_as_measures(author, table, 0)
    return table


def single_column(author: Author, small: bool) -> TableDesign:
    """Make a table of one column."""
    columns = _draw(author, column_kinds.LONE_COLUMNS)
    return TableDesign.of(columns, _record_count(author, columns, small, least=3))


def headerless_list(author: Author, small: bool) -> TableDesign:
    """Make a list whose columns have no names."""
    columns = list_columns(author, small) + _draw(author, column_kinds.MEASURES)
    if author.chance(0.4):  # without figures, only a pattern or a repeated value shows that the first row is a record
        first = _draw(author, (column_kinds.codes, column_kinds.numbered, column_kinds.contacts, column_kinds.constant))
        columns = first + columns[: author.between(first[0].is_text, 2)]
    table = TableDesign.of(columns, _record_count(author, columns, small, _FEWEST_WITHOUT_HEADER))
    table.has_header = False
    if table.amounts and author.chance(0.25):
        table.rows.append(totals.total_row(author, table, table.rows[:], author.say("total")))
    return table


def log(author: Author, small: bool) -> TableDesign:
    """Make a table of an instrument's readings over time."""
    columns = _draw(author, (column_kinds.steps, column_kinds.steps, column_kinds.dates, column_kinds.index))
    columns += _draw(
        author,
        (*[column_kinds.readings] * 5, column_kinds.counts, column_kinds.flags, column_kinds.constant),
        author.between(2, 3 if small else 6),
    )
    table = TableDesign.of(_named_apart(author, columns), _record_count(author, columns, small, least=4))
    table.has_units = any(column.unit for column in columns[1:]) and author.chance(0.35)
    return table


def _series(author: Author, count: int, model: ColumnDesign) -> list[ColumnDesign]:
    """Make like columns, named for periods or for the members of a class."""
    naming = author.random.choice(column_kinds.SERIES_NAMES)
    names = naming(author).draw(count) if naming else author.terms(author.one_of("spanner", "group"), count)
    return [replace(model, name=name) for name in names]


def _spanned(author: Author, inner: list[ColumnDesign], count: int) -> list[ColumnDesign]:
    names = column_kinds.years(author).draw(count) if author.chance(0.25) else author.terms("spanner", count)
    return [replace(column, spanners=(name, *column.spanners)) for name, column in product(names, inner)]


def figure_table(author: Author, small: bool) -> TableDesign:
    """Make a table with labels down the side and figures across, under one to three rows of names."""
    levels = author.one_of(0, 0, 0, 0, 1) if small else author.one_of(0, 0, 0, 0, 0, 1, 1, 1, 2)
    if levels:
        width = author.between(2, 3)
    else:
        width = author.between(1, 4) if small else author.one_of(1, 2, 2, 3, 4, 5, 6, 12)
    is_series = width > 1 and author.chance(0.35 if levels else 0.55)
    if is_series:
        figures = _series(
            author, width, _draw(author, (*column_kinds.AMOUNTS * 3, column_kinds.readings, column_kinds.rates))[0]
        )
    else:
        figures = _named_apart(
            author, _draw(author, column_kinds.AMOUNTS) + _draw(author, column_kinds.MEASURES, width - 1)
        )
    for level in range(levels):
        figures = _spanned(author, figures, 2 if level or small else author.one_of(1, 2, 2, 2, 3))
    stubs = _draw(author, column_kinds.STUBS)
    if author.chance(0.25):
        stubs[0].name = None
    elif author.chance(0.12):
        stubs += _draw(author, (column_kinds.categories, column_kinds.codes, column_kinds.people))
    columns = stubs + figures
    table = TableDesign.of(columns, _record_count(author, columns, small, least=author.one_of(2, 4, 4 if small else 7)))
    table.has_units = author.chance(0.3 if levels else 0.1) and len(figures) > 1
    _add_decoys(author, table)
    if author.chance(0.2):
        gaps.lose_values(author, table)
    if is_series and figures[0].adds_up and author.chance(0.45):
        is_first = author.chance(0.25)
        span = width if author.chance(0.6) else len(figures)
        for start in reversed(range(len(stubs), len(columns), span)):
            parts = list(range(start, start + span))
            totals.add_total_column(author, table, parts, start if is_first else start + span, span == len(figures))
    return _complete(author, table, total_share=0.6)


def summary(author: Author, small: bool) -> TableDesign:
    """Make the commonest table of figures: things down the side, and one amount across periods or classes."""
    periods = author.one_of(column_kinds.years, column_kinds.months)(author).draw(author.between(3, 4 if small else 7))
    amount = author.random.choice(column_kinds.AMOUNTS)(author)
    figures = [replace(amount, name=period) for period in periods]
    if author.chance(0.35):
        figures = [replace(each, spanners=(name,)) for name in author.terms("spanner", 2) for each in figures[:3]]
    table = TableDesign.of([column_kinds.things(author), *figures], author.between(4, 6 if small else 9))
    if author.chance(0.3):
        totals.add_total_column(author, table, list(range(1, len(figures) + 1)), len(figures) + 1, True)
    return _complete(author, table, total_share=0.75)


def register(author: Author, small: bool) -> TableDesign:
    """Make a list of dealings, each with its code, party, class and amounts."""
    words = (column_kinds.codes, author.one_of(column_kinds.people, column_kinds.firms), column_kinds.categories)
    columns = [kind(author) for kind in (*words, *column_kinds.AMOUNTS)]
    return _complete(author, TableDesign.of(columns, author.between(5, 8 if small else 25)), total_share=0.5)


def statement(author: Author, small: bool) -> TableDesign:
    """Make a statement of income less costs, with a net row after each block of costs."""
    model = column_kinds.money(author, "price" if small else author.one_of("price", "income"))
    model.adds_up, width = True, author.between(1, 4)
    periods = author.one_of(column_kinds.years, column_kinds.years, column_kinds.months)(author).draw(width)
    stub = ColumnDesign(author.one_of(None, None, author.say("section")), lambda count: [None] * count, is_text=True)
    table = TableDesign([stub, *(replace(model, name=period) for period in periods)], [])
    has_headings, indents, gap = author.chance(0.65), author.chance(0.5), int(author.chance(0.5))
    costs_are_negative, pattern = author.chance(0.3), author.say("total_of")
    stands_out = indents or author.look.group != author.look.body
    cases: list[Callable[[str], str]] = [str.upper, "{}:".format, str]
    case = author.random.choices(cases, (1, 1, 2 * stands_out))[0]

    def add_block(topic: str, name: str, scale: float) -> list[RowDesign]:
        """Add a block's rows, and return those that stand for it in the net row."""
        rows = TableDesign.of(table.columns, author.between(1, 3 if small else 5)).rows
        for row, label in zip(rows, author.terms(topic, len(rows)), strict=True):
            figures = [value for value in row.values if isinstance(value, Figure)]
            row.values = [label, *(formatted_like(figure, abs(figure.number) * scale) for figure in figures)]
        parts = rows
        if len(rows) > 1 and (topic == "income" or author.chance(0.8)):
            parts = [totals.total_row(author, table, rows, author.one_of(*[pattern.format(name)] * 6, None))]
            rows = rows + parts
        if len(rows) > 1 and has_headings:
            for row in rows:
                row.indent = int(indents and row.role == DATA)
            rows = [table.new_row(case(name), GROUP_HEADER), *rows]
        rows[0].gap_above = gap if table.rows else 0
        table.rows += rows
        return parts

    balance = add_block("income", author.say("income_section"), 5)
    block_count = author.between(1, 2 if small else 3)
    names = [*author.distinct(lambda: author.say("interim"), block_count - 1), author.say("net")]
    for name, section in zip(names, author.terms("cost_section", block_count), strict=True):
        costs = add_block("cost", section, -1 if costs_are_negative else 1)
        net = totals.total_row(author, table, balance + costs * costs_are_negative, name)
        if not costs_are_negative:
            net.subtracted = costs
            for position in table.amounts:
                (gross,), spent = figures_of([net], position), figures_of(costs, position)
                net.values[position] = formatted_like(gross, gross.number - sum(figure.number for figure in spent))
        net.gap_above = gap * author.chance(0.7)
        table.rows.append(net)
        balance = [net]
    if author.chance(0.25):  # a ratio or a count after the last net row is a record again
        ratio = author.one_of(column_kinds.rates, column_kinds.readings)(author)
        table.rows.append(RowDesign([ratio.name, *ratio.draw(width)], gap_above=gap))
    table.has_header = width > 1 or author.chance(0.6)
    return table


def invoice(author: Author, small: bool) -> TableDesign:
    """Make an invoice: rows of quantity times price, then a subtotal, a charge and what is due."""
    quantity = ColumnDesign(author.say("count"), lambda count: [Figure(author.between(1, 24)) for _ in range(count)])
    price = replace(column_kinds.money(author, "price"), is_measure=False)
    columns = [
        *_draw(author, (column_kinds.index, column_kinds.codes), author.between(0, 1)),
        column_kinds.things(author),
        quantity,
        price,
    ]
    table = TableDesign.of(columns, author.between(2, 4 if small else 9))
    last = len(columns)
    pairs = zip(figures_of(table.rows, last - 2), figures_of(table.rows, last - 1), strict=True)
    amounts = [formatted_like(each, each.number * number.number) for number, each in pairs]
    table.insert_column(last, replace(price, name=author.say("product"), is_measure=True, adds_up=True), amounts)
    table.computed_columns[last] = [last - 2, last - 1]
    label_column = author.one_of(0, last - 1, last - 1, last - 2)
    subtotal = totals.total_row(author, table, table.rows[:], author.say("subtotal"), label_column)
    subtotal.gap_above = author.one_of(0, 0, 1, 3)
    charge = table.new_row(author.say("tax"), DATA, label_column)  # it sums no rows, and the total needs it
    charge.values[last] = formatted_like(
        amounts[0], sum(amount.number for amount in amounts) * author.one_of(0.05, 0.1, 0.2)
    )
    table.rows += [
        subtotal,
        charge,
        totals.total_row(author, table, [subtotal, charge], author.say("due"), label_column),
    ]
    return table


def transposed(author: Author, small: bool) -> TableDesign:
    """Make a table with fields down the first column and records across. The first field is the header."""
    fields = _draw(author, column_kinds.RECORD_NAMES)
    rest = [
        column_kinds.dates(author),
        *_draw(author, column_kinds.MEASURES),
        *_draw(author, (column_kinds.categories, column_kinds.people, column_kinds.flags)),
    ]
    rest += _draw(
        author,
        column_kinds.WORDS[:-1] + column_kinds.PATTERNS + column_kinds.MEASURES,
        author.between(0, 2 if small else 7),
    )
    author.random.shuffle(rest)
    fields, count = _named_apart(author, fields + rest[author.chance(0.3) :]), author.between(2, 4 if small else 9)
    names, *rows = ([author.heading_case(str(field.name)), *field.draw(count)] for field in fields)
    columns = [ColumnDesign(name, lambda count: []) for name in names]
    return TableDesign(columns, [RowDesign(values) for values in rows], keeps_names=True)


def two_row_records(author: Author, small: bool) -> TableDesign:
    """Make a table in which each record takes two rows, and so does the header."""
    upper = list_columns(author, small=True) + _draw(author, column_kinds.MEASURES)
    lower = _draw(author, column_kinds.WORDS[:-1] + column_kinds.PATTERNS + column_kinds.MEASURES, len(upper))
    _named_apart(author, upper + lower)
    count, gap, shares_first = author.between(3, 4 if small else 9), int(author.chance(0.25)), author.chance(0.5)
    table = TableDesign([replace(a, unit=str(b.name)) for a, b in zip(upper, lower, strict=True)], [], has_units=True)
    for first, second in zip(TableDesign.of(upper, count).rows, TableDesign.of(lower, count).rows, strict=True):
        first.gap_above = gap if table.rows else 0
        if shares_first:
            second.values[0], table.columns[0].unit = None, ""
            first.spans = {0: second} if author.look.merges else {}
        table.rows += [first, second]
    return table


def tally(author: Author, small: bool) -> TableDesign:
    """Make a table with a few counts here and there. Some records lack their key, and some rows are blank."""
    columns = _draw(author, (*column_kinds.KEYS, *column_kinds.LABELS)) + _draw(
        author, (column_kinds.counts, column_kinds.counts, column_kinds.readings), author.between(2, 6)
    )
    table = TableDesign.of(_named_apart(author, columns), _record_count(author, columns, small, least=7))
    gaps.thin_out(author, table)
    gaps.lose_first_cells(author, table)
    for row in table.rows[2:]:
        row.gap_above = int(author.chance(0.25))
    return table


def roll(author: Author, small: bool) -> TableDesign:
    """Make a table of figures by name, mostly in alphabetical order, with none for some names."""
    columns = _draw(author, (column_kinds.people, column_kinds.places, column_kinds.firms, column_kinds.things))
    columns += _series(author, author.between(2, 5), _draw(author, (*column_kinds.AMOUNTS, column_kinds.readings))[0])
    table = TableDesign.of(columns, _record_count(author, columns, small, least=6))
    if author.chance(0.75):
        table.rows.sort(key=lambda row: str(row.values[0]).casefold())
    gaps.empty_records(author, table)
    return table


def named_settings(author: Author, small: bool) -> TableDesign:
    """Make keys and values under column names, which make them a table."""
    columns = [ColumnDesign(name, lambda count: []) for name in author.say("setting_names").split("/")]
    return TableDesign(
        columns, [RowDesign([*pair]) for pair in settings(author, author.between(3, 5 if small else 10))]
    )


Kind = Callable[[Author, bool], TableDesign]
REPORT_KINDS: tuple[Kind, ...] = (*[summary] * 5, register, register, statement)
# The kinds that keep their own header wherever they stand, each as often as it should occur.
COMMON_KINDS: tuple[Kind, ...] = (*[record_list] * 9, *[figure_table] * 9, word_list, word_list, log)
KINDS: tuple[Kind, ...] = (
    *COMMON_KINDS * 2,
    *(statement, transposed) * 3,
    *(invoice, headerless_list, headerless_list, single_column, two_row_records, tally, roll) * 2,
    catalogue,
    named_settings,
)
