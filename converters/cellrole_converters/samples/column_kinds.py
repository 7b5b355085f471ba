"""The kinds of column. Each function here makes a column with a name and a way to draw its values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from cellrole_converters.readers.values import BOOLEANS
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Figure, Value

_SERIAL_DAYS = (33000, 46500)  # 1990 to 2027
_MINUTES_A_DAY = 1440
_UNITS = ("kg", "m", "°C", "kPa", "mg/L", "km/h", "mm", "V", "s", "ha", "kWh", "ppm", "m2", "l/min", "dB")
_CODE_PATTERNS = ("{p}{n}", "{p}-{n:03}", "{p}_{n:02}", "{p} {n}", "{n:06}", "{n}-{p}", "{p}/{n}/B", "{p}{n:05}")


@dataclass
class ColumnDesign:
    """A column before it has any values."""

    name: Value
    draw: Callable[[int], Sequence[Value]]  # the values of so many records
    unit: str = ""
    spanners: tuple[Value, ...] = ()  # the names above its own, from the top
    is_text: bool = False  # its values are words, which look no different from a column's name
    is_measure: bool = False
    adds_up: bool = False


def _each(draw: Callable[[], Value]) -> Callable[[int], list[Value]]:
    return lambda count: [draw() for _ in range(count)]


def _labels(author: Author, name: str, draw: Callable[[], str]) -> ColumnDesign:
    cases: list[Callable[[str], str]] = [str, str.upper, str.lower]
    is_sorted, case = author.chance(0.3), author.random.choices(cases, (12, 1, 1))[0]

    def labels(count: int) -> list[str]:
        texts = [case(text) for text in author.distinct(draw, count)]
        return sorted(texts) if is_sorted else texts

    return ColumnDesign(name, labels, is_text=True)


def things(author: Author) -> ColumnDesign:
    """Make a column of things of one subject, such as crops or cities."""
    name, known = author.random.choice(author.vocabulary.subjects)
    return _labels(author, name, lambda: author.random.choice(known))


def people(author: Author) -> ColumnDesign:
    """Make a column of people's names, all written in one way."""
    pattern = author.one_of("{0} {1}", "{0} {1}", "{0}", "{0}", "{1}", "{1}, {0}", "{2}. {1}")
    return _labels(author, author.term("person"), lambda: author.person(pattern))


def firms(author: Author) -> ColumnDesign:
    """Make a column of companies' names."""
    return _labels(author, author.term("firm"), author.firm)


def places(author: Author) -> ColumnDesign:
    """Make a column of invented names, as of sites or projects."""
    most_words = author.one_of(1, 1, 2, 3, 6)
    return _labels(author, author.term("place"), lambda: author.phrase(most_words))


def numbered(author: Author) -> ColumnDesign:
    """Make a column such as "Site 1", "Site 2" or "Site A", "Site B"."""
    stem, lettered = author.one_of(author.word(), author.say("place")), author.chance(0.4)

    def labels(count: int) -> list[str]:
        letters = lettered and count <= len(ascii_uppercase)
        return [f"{stem} {ascii_uppercase[index] if letters else index + 1}" for index in range(count)]

    return ColumnDesign(author.one_of(stem, author.term("place")), labels)


def categories(author: Author) -> ColumnDesign:
    """Make a column in which a few values recur."""
    name, known = author.random.choice(author.vocabulary.categories)
    if author.chance(author.invented_share):
        known = author.distinct(author.phrase, author.between(2, 5))
    in_runs = author.chance(0.25)

    def values(count: int) -> list[str]:
        drawn = author.random.choices(known, k=count)
        return sorted(drawn) if in_runs else drawn

    return ColumnDesign(name, values, is_text=True)


def prose(author: Author) -> ColumnDesign:
    """Make a column of remarks, from a few words to a paragraph."""
    draw = author.one_of(author.sentence, author.sentence, author.paragraph, lambda: author.say("object"))
    return ColumnDesign(author.term("prose"), _each(draw), is_text=True)


def codes(author: Author) -> ColumnDesign:
    """Make a column of rising identifiers, such as "AB-017"."""
    prefix = "".join(author.random.choices(ascii_uppercase, k=author.between(1, 3)))
    pattern, step = author.random.choice(_CODE_PATTERNS), author.one_of(1, 1, 9, 400)
    is_number = author.chance(0.25)

    def values(count: int) -> list[Value]:
        number = author.between(0, 10 ** author.between(3 if is_number else 1, 5))
        numbers = [number := number + author.between(1, step) for _ in range(count)]
        return [Figure(number) if is_number else pattern.format(p=prefix, n=number) for number in numbers]

    return ColumnDesign(author.term("code"), values)


def index(author: Author) -> ColumnDesign:
    """Make a column that counts the records from 0 or 1."""
    first = author.one_of(0, 1, 1, 1)
    return ColumnDesign(author.say("index"), lambda count: [Figure(first + offset) for offset in range(count)])


def contacts(author: Author) -> ColumnDesign:
    """Make a column of email addresses, links, telephone numbers or street addresses."""
    host, digits = author.word().lower(), author.between
    topic, draw = author.one_of(
        ("email", lambda: author.person("{0}.{1}").lower().replace(" ", "") + f"@{host}.example"),
        ("email", lambda: f"{author.word().lower()}@example.org"),
        ("email", lambda: f"https://{host}.example/{author.word().lower()}"),
        ("phone", lambda: f"{digits(200, 989)}-555-{digits(100, 199):04}"),
        ("phone", lambda: f"+{digits(1, 99)} {digits(10, 999)} {digits(10000, 999999)}"),
        ("address", lambda: f"{digits(1, 400)} {author.word()} {author.one_of('St', 'Road', 'Ave.')}"),
    )
    return ColumnDesign(author.term(topic), _each(draw))


def dates(author: Author) -> ColumnDesign:
    """Make a column of regular or scattered dates. A few may be typed as text or have lost their format."""
    step = author.one_of(0, 0, 0, 0, 1, 1, 1, 3, 7, 7, 1 / 24, 1 / 96)
    has_clock = 0 < step < 1 or author.chance(0.06)
    code = author.date_format + (author.one_of(" hh:mm", " hh:mm:ss") if has_clock else "")
    retyped_share = author.one_of(*[0] * 9, 0.3)

    def values(count: int) -> list[Value]:
        start = author.between(*_SERIAL_DAYS)
        days = [start + (offset * step if step else author.between(0, 900)) for offset in range(count)]
        typed = f"{author.between(1, 12)}/{{}}/{author.between(1995, 2026)}"

        def retyped(day: float) -> Value:
            return typed.format(author.between(1, 28)) if author.chance(0.5) else Figure(int(day))

        return [retyped(day) if author.chance(retyped_share) else Figure(day, code) for day in days]

    return ColumnDesign(author.term("date"), values)


def times(author: Author) -> ColumnDesign:
    """Make a column of times of day."""
    code, step = author.one_of("h:mm", "hh:mm:ss", "h:mm AM/PM"), author.one_of(1, 15, 30)
    return ColumnDesign(author.term("time"), _each(lambda: Figure(author.between(1, 47) * step / _MINUTES_A_DAY, code)))


def years(author: Author) -> ColumnDesign:
    """Make a column of evenly spaced years, as numbers or in a form such as "FY2020"."""
    step, pattern = author.one_of(1, 1, 1, -1, 5), author.one_of(*[""] * 6, "FY{}", "{}/{:02}", "{}")

    def values(count: int) -> list[Value]:
        start = author.between(1995, 2026) - max(step, 0) * count
        run = range(start, start + step * count, step)
        return [pattern.format(year, (year + 1) % 100) if pattern else Figure(year) for year in run]

    return ColumnDesign(author.say("year"), values)


def months(author: Author) -> ColumnDesign:
    """Make a column of consecutive months or quarters."""
    first, year, names = (
        author.one_of(0, 0, author.between(0, 11)),
        author.between(1998, 2025),
        author.vocabulary.months,
    )
    code = author.one_of("mmm-yy", "mmmm yyyy", "yyyy-mm")
    forms: list[Callable[[int], Value]] = [
        lambda month: names[month % 12],
        lambda month: names[month % 12],
        lambda month: f"{names[month % 12]} {year + month // 12}",
        lambda month: f"Q{month % 4 + 1} {year + month // 4}",
        lambda month: Figure(int((year - 1900 + month / 12) * 365.25) + 15, code),
    ]
    form = author.random.choice(forms)
    return ColumnDesign(author.say("month"), lambda count: [form(first + offset) for offset in range(count)])


def flags(author: Author) -> ColumnDesign:
    """Make a column with two values, such as yes and no."""
    pairs: list[Sequence[Value]] = [BOOLEANS, author.say("yes_no").split("/"), (Figure(0), Figure(1))]
    pair = author.random.choice(pairs)
    return ColumnDesign(author.term("flag"), _each(lambda: author.random.choice(pair)))


def ratings(author: Author) -> ColumnDesign:
    """Make a column of one to five stars or like signs."""
    mark = author.one_of("*", "*", "★", "+", "$")
    return ColumnDesign(author.term("rating"), _each(lambda: mark * author.between(1, 5)))


def quantities_as_text(author: Author) -> ColumnDesign:
    """Make a column of texts that hold numbers, such as "12 kg" or "<5"."""
    pattern = author.one_of("{} " + author.random.choice(_UNITS), "{}k", "<{}", "{}-{}", "{}x{}", "{}c", "v{}.{}")
    return ColumnDesign(
        author.term("reading"), _each(lambda: pattern.format(author.between(1, 60), author.between(61, 99)))
    )


def _measure(
    author: Author, topic: str, draw: Callable[[], float], decimals: int, code: str, unit: str
) -> ColumnDesign:
    code = code if author.formats_numbers else ""
    figures = _each(lambda: Figure(round(draw(), decimals) + 0.0, code, decimals))
    return ColumnDesign(author.term(topic), figures, unit, is_measure=True, adds_up=topic in ("count", "money"))


def _fixed(decimals: int) -> str:
    return "0." + "0" * decimals if decimals else "0"


def counts(author: Author) -> ColumnDesign:
    """Make a column of whole numbers that add up."""
    scale, spread = 10 ** author.one_of(0.6, 1, 1.5, 2, 2, 3, 4, 5.5), author.one_of(0.2, 0.6, 1.1)
    code, unit = author.one_of("", "#,##0"), author.one_of("no.", "'000", "t", "pcs", "h")
    return _measure(author, "count", lambda: 1 + scale * author.random.lognormvariate(0, spread), 0, code, unit)


def money(author: Author, topic: str = "money") -> ColumnDesign:
    """Make a column of amounts of money, or of prices if that is the topic."""
    scale, decimals = 10 ** author.random.uniform(1, 2.5 if topic == "price" else 5.5), author.one_of(0, 0, 1, 2, 2)
    negative_share = author.one_of(0, 0, 0, 0.15, 0.5) if topic == "money" else 0
    rounding = author.one_of(decimals, decimals, decimals, -1 if scale > 100 else 0)

    def draw() -> float:
        amount = round(scale * author.random.lognormvariate(0, 0.7), rounding)
        return -amount if author.chance(negative_share) else amount

    code = author.money_format.format("#,##" + _fixed(decimals))
    return _measure(author, topic, draw, decimals, code, author.one_of("$", "EUR", "£000", "USD m"))


def readings(author: Author) -> ColumnDesign:
    """Make a column of measurements around one level, which do not add up."""
    level, decimals = 10 ** author.random.uniform(0, 3), author.one_of(0, 1, 1, 2, 2, 3, 6)
    spread, unit = level * author.one_of(0.01, 0.1, 0.3, 1), author.random.choice(_UNITS)
    return _measure(author, "reading", lambda: author.random.gauss(level, spread), decimals, _fixed(decimals), unit)


def rates(author: Author) -> ColumnDesign:
    """Make a column of percentages."""
    least = author.one_of(0, 0, -0.3)
    scale, decimals, code = author.one_of((1, 3, "0.0%"), (1, 2, "0%"), (100, 1, "0.0"))
    return _measure(author, "rate", lambda: scale * author.random.uniform(least, 1), decimals, code, "%")


def steps(author: Author) -> ColumnDesign:
    """Make a column of evenly rising numbers, such as a logger's seconds."""
    step, decimals = author.one_of((0.1, 1), (0.25, 2), (1, 0), (5, 0), (10, 0), (60, 0))

    def values(count: int) -> list[Value]:
        start = author.one_of(0, 0, author.between(1, 200))
        return [Figure(round(start + step * offset, decimals), "", decimals) for offset in range(count)]

    return ColumnDesign(author.term(author.one_of("time", "reading")), values, author.random.choice(_UNITS))


def progressions(author: Author) -> ColumnDesign:
    """Make a column of small counts that rise evenly or go round, among which sums occur by chance."""
    step, cycle = author.between(1, 9), author.one_of(7, 11, 23, 1000, 1000)

    def values(count: int) -> list[Value]:
        start = author.between(1, author.one_of(5, 60))
        return [Figure(start + step * offset % cycle) for offset in range(count)]

    return ColumnDesign(author.term("count"), values, is_measure=True, adds_up=True)


def constant(author: Author) -> ColumnDesign:
    """Make a column that has the same value in every record."""
    column = author.one_of(counts, counts, years, categories, dates, readings)(author)
    value = column.draw(1)[0]
    return ColumnDesign(column.name, lambda count: [value] * count, is_text=column.is_text)


LABELS = (things, things, things, people, people, firms, places, places, numbered)
KEYS = (codes, codes, codes, index, index, dates, dates, years, months, steps)
WORDS = (things, people, firms, places, categories, categories, categories, prose)
PATTERNS = (codes, contacts, contacts, dates, dates, dates, times, flags, flags, ratings, quantities_as_text, constant)
AMOUNTS = (counts, money)
MEASURES = (counts, counts, counts, money, money, readings, readings, rates, progressions)
SERIES_NAMES = (years, years, months, months, things, numbered, dates, None, None)  # None for the members of a class
STUBS = (*LABELS * 2, years, months, months, months, dates, codes)
RECORD_NAMES = (codes, codes, numbered, people, places, firms)
LONE_COLUMNS = (*LABELS, codes, contacts, dates, counts, readings)
SETTING_VALUES = (dates, dates, people, firms, categories, contacts, flags)
