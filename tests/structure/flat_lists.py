"""Random flat lists, as a program would write them: one row of names, and records with gaps."""

from datetime import date, timedelta
from random import Random

_SYLLABLES = ["ba", "ko", "ri", "mel", "tan", "su", "dor", "vi", "len", "pa", "zu", "gri"]
_NAMES = [
    "site",
    "plot",
    "dose",
    "age",
    "weight",
    "score",
    "price",
    "count",
    "kind",
    "group",
    "region",
    "batch",
    "rate",
    "size",
    "depth",
    "owner",
    "day",
    "grade",
]


def _word(random):
    return "".join(random.choices(_SYLLABLES, k=random.randint(2, 3))).capitalize()


def _column(random, count, earlier):
    """The values of one column. `earlier` are the columns of numbers to its left, from which it may follow."""
    kind = random.choice(["whole", "small", "measured", "skewed", "category", "name", "serial", "day", "follows"])
    if kind == "follows" and earlier:
        first, second, factor = random.choice(earlier), random.choice(earlier), random.choice([1.19, 12.5, 3])
        return [round(a * factor if first is second else a + b, 2) for a, b in zip(first, second, strict=True)]
    if kind == "category":
        categories = [_word(random) for _ in range(random.randint(2, 6))]
        values = random.choices(categories, k=count)
        return sorted(values) if random.random() < 0.3 else values
    makers = {
        "whole": lambda _: random.randint(5, 90),
        "small": lambda _: random.randint(0, 4),
        "skewed": lambda _: round(random.lognormvariate(4, 1.5)),
        "name": lambda _: " ".join(_word(random) for _ in range(random.randint(1, 2))),
        "serial": lambda position: position + 1,
        "day": lambda position: str(date(2024, 1, 1) + timedelta(position)),
    }
    return list(map(makers.get(kind, lambda _: round(random.gauss(50, 20), 2)), range(count)))


def flat_list(seed):
    """The rows of a list as texts, with its names first. No record is wholly empty."""
    random = Random(seed)
    count, columns, numeric = random.choice([4, 8, 15, 30, 80, 300]), [], []
    for _ in range(random.randint(2, 8)):
        values = _column(random, count, numeric)
        numeric += [values] * (not isinstance(values[0], str))
        missing = random.choice([0, 0, 0, 0.03, 0.15, 0.4])
        columns.append(["" if random.random() < missing else str(value) for value in values])
    return [random.sample(_NAMES, len(columns)), *filter(any, map(list, zip(*columns, strict=True)))]
