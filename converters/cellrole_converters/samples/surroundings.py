"""What stands on a sheet outside its tables: titles, notes, settings, forms and scratch work."""

from cellrole_converters.ranges import Box
from cellrole_converters.roles import NOTE, OTHER, TITLE
from cellrole_converters.samples import column_kinds
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Block, Figure, FormulaFacts, Value
from cellrole_converters.sheet import Flag, Style


def _plain(author: Author) -> Style:
    return Style(font=author.look.body.font, size=author.look.body.size)


def _title_text(author: Author) -> str:
    measure, subject = author.term(author.one_of("count", "money")), author.term("place").lower()
    text = author.one_of(author.term("title"), author.say("title"), author.say("title_of").format(measure, subject))
    if author.chance(0.15):
        text = f"{author.say('table')} {author.between(1, 30)}{author.one_of('.', ':', ' -', '.2')} {text}"
    elif author.chance(0.15):
        text += f"{author.one_of(',', '', ' -')} {author.between(1995, 2026)}"
    return text.upper() if author.chance(0.12) else text


def caption(author: Author, text: str = "") -> Block:
    """Write the name of one table among several."""
    block = Block()
    text = text or author.one_of(_title_text(author), author.term("group"))
    block.put(0, 0, text, TITLE, author.look.title._replace(size=author.look.body.size))
    return block


def titles(author: Author, width: int, may_centre: bool) -> Block:
    """Write a title with its organisation, period and unit, over a table of `width` columns."""
    look, block = author.look, Block()
    lesser = author.one_of(_plain(author), look.title._replace(size=look.body.size), look.note)
    rows: list[tuple[Value, int, Style]] = [(_title_text(author), TITLE, look.title)]
    if author.chance(0.2):
        rows.insert(0, (author.firm(), TITLE, look.title))
    if author.chance(0.3):
        year = author.between(1995, 2026)
        when = author.one_of(
            str(year), f"{author.between(1, 28)} {author.random.choice(author.vocabulary.months)} {year}"
        )
        day = Figure(author.between(36000, 46000), author.date_format)
        rows.append((day if author.chance(0.15) else author.say("subtitle").format(when), TITLE, lesser))
    if author.chance(0.15):
        rows.append((author.say("unit_note"), NOTE, look.note))
    merges = look.merges and width > 1 and author.chance(0.35)
    column = (width - 1) // 2 if may_centre and not merges and author.chance(0.12) else 0
    for row, (value, role, style) in enumerate(rows):
        block.put(row, column, value, role, style._replace(horizontal="center") if merges else style)
        if merges:
            block.merges.append(Box(row, 0, row + 1, width))
    if width > 3 and not merges and may_centre and author.chance(0.08):
        block.put(0, width - 1, author.one_of(author.say("unit_note"), stamp(author)), NOTE, look.note)
    return block


def stamp(author: Author) -> str:
    """Write a file's path, an address or a copyright line."""
    folder, name = author.word(), author.word().lower()
    return author.one_of(f"C:\\{folder}\\{name}.xls", f"https://{name}.example/{folder}", f"© {author.firm()}")


def _note_text(author: Author) -> str:
    led = f"{author.say('lead')} {author.one_of(author.sentence(), author.sentence(), author.firm())}"
    sentence = author.sentence()
    return author.one_of(author.say("note"), led, led, sentence, sentence, author.paragraph(), stamp(author))


def notes(author: Author, count: int, width: int) -> Block:
    """Write rows of prose. Some are spread over two cells or run on in the next row, as when people type freely."""
    block, style, row = Block(), author.look.note, 0
    form = author.one_of("whole", "whole", "whole", "broken", "broken", "marked") if width > 1 else "whole"
    merges = form == "whole" and width > 1 and author.look.merges and author.chance(0.25)
    for number in range(1, count + 1):
        words = author.sentence().split(" ")
        if form == "marked":
            block.put(row, 0, author.one_of(author.say("lead"), f"({number})", "*" * number), NOTE, style)
            block.put(row, 1, " ".join(words), NOTE, style)
        elif form == "broken" and len(words) > 3:
            cuts = sorted(author.random.sample(range(2, len(words)), author.between(1, 2)))
            offsets = author.one_of([(0, 0), (0, 1), (1, 0)], [(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (2, 1)])
            for (down, column), start, stop in zip(offsets, [0, *cuts], [*cuts, len(words)], strict=False):
                block.put(row + down, column, " ".join(words[start:stop]), NOTE, style)
        else:
            block.put(row, 0, _note_text(author), NOTE, style)
            if merges:
                block.merges.append(Box(row, 0, row + 1, width))
        row = block.bounds.bottom + author.chance(0.12)
    return block


def comment(author: Author) -> Block:
    """Write a remark of one cell, to stand beside a record."""
    block = Block()
    text = author.one_of(author.sentence(), author.sentence(), f"<- {author.say('object')}", f"{author.say('ending')}?")
    block.put(0, 0, text, NOTE, author.look.note)
    return block


def settings(author: Author, count: int) -> list[tuple[str, Value]]:
    """Draw keys with values of unlike kinds."""
    pairs: dict[str, Value] = {}
    numeric_share = author.one_of(0.2, 0.4, 0.7)
    while len(pairs) < count:
        if author.chance(numeric_share):
            key, column = author.term("numeric_setting"), author.random.choice(column_kinds.MEASURES)(author)
        elif author.chance(0.5):
            key, column = (
                author.term("setting"),
                author.one_of(column_kinds.codes, column_kinds.places, column_kinds.quantities_as_text)(author),
            )
        else:
            column = author.random.choice(column_kinds.SETTING_VALUES)(author)
            key = str(column.name)
        pairs[key] = column.draw(1)[0]
    return list(pairs.items())


def key_values(author: Author, count: int, is_form: bool = False, with_colons: bool = False) -> Block:
    """Write keys with their values beside them. A form may be spaced out, part empty, and two pairs wide."""
    block, plain = Block(), _plain(author)
    is_styled = author.look.header != author.look.body
    key_style = plain._replace(bold=is_styled and author.chance(0.5))
    value_style = author.one_of(plain, plain, plain._replace(fill="FFF2CC")) if is_styled else plain
    pattern = author.one_of("{}", "{}", "{}", "{}:", "{}:", "# {}" if author.is_csv and not is_form else "{}")
    pattern = "{}:" if with_colons else pattern
    distance, across, step = (author.one_of(1, 1, 1, 2) if is_form else 1 for _ in range(3))
    is_joined, has_units = not is_form and author.chance(0.1), author.chance(0.15)
    for number, (key, value) in enumerate(settings(author, count)):
        row, column = number // across * step, number % across * (distance + 2)
        key = pattern.format(author.heading_case(key))
        if is_joined:
            text = value if isinstance(value, str) else author.between(1, 500)
            block.put(row, column, f"{key.rstrip(':')}: {text}", OTHER, plain)
            continue
        block.put(row, column, key, OTHER, key_style)
        if not is_form or author.chance(0.9):
            block.put(row, column + distance, value, OTHER, value_style)
            if has_units and isinstance(value, Figure) and value.decimals and "%" not in value.number_format:
                block.put(row, column + distance + 1, column_kinds.readings(author).unit, OTHER, plain)
    return block


def scratch(author: Author) -> Block:
    """Write a stray number or two, or a small sum worked out on the side."""
    block, count = Block(), author.one_of(1, 1, 2, 2)
    figures = [
        value for value in author.random.choice(column_kinds.MEASURES)(author).draw(count) if isinstance(value, Figure)
    ]
    is_across = author.chance(0.3)
    for offset, figure in enumerate(figures):
        block.put(0 if is_across else offset, offset if is_across else 0, figure, OTHER, _plain(author))
    if count > 1 and not is_across and author.chance(0.6):
        total = figures[0]._replace(number=round(sum(figure.number for figure in figures), 6))
        formula = FormulaFacts(Flag.AGGREGATE, [Box(-count, 0, 0, 1)]) if author.look.formulas else None
        block.put(count, 0, total, OTHER, _plain(author), formula)
    return block
