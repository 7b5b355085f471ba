"""Periods: which kind a label names, and which one a table's title, sheet name and file name agree on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from enum import StrEnum
from functools import lru_cache
from itertools import product
from pathlib import PurePath
from typing import NamedTuple

from cellrole_converters.grammar.dates import MONTHS_IN_LABELS, is_temporal
from cellrole_converters.grammar.words import spaced

_YEAR = r"(?:1[89]|20)\d\d"
_MOST_WORDS = 3  # in a label with a year, as in "2019 (est.)"
_MOST_MENTIONS = 8
_SHORTEST_SURE_MONTH = 5  # letters; Jan, May and Mars are also names and words
_LAST_DAY = 31
_ORDINALS = (
    "first erste[sn]? premier primer primo primeiro eerste i",
    "second zweite[sn]? deuxieme segundo secondo tweede ii",
    "third dritte[sn]? troisieme tercer terzo terceiro derde iii",
    "fourth vierte[sn]? quatrieme cuarto quarto vierde iv",
)
_QUARTER_WORD = r"(?:quarter|qtr|quartal|trimestre|trim|kwartaal|kvartal|квартал)\.?"
_NUMBERED_MONTH = r"(?P<month>1[0-2]|[1-9])[月월]"
_PIECES = {
    "year": r"(?P<year>19\d\d|20[0-4]\d)",
    "name": rf"(?<![^\W\d])(?P<name>{'|'.join(sorted(MONTHS_IN_LABELS, key=len, reverse=True))})(?![^\W\d])\.?",
    "month": r"(?P<month>0[1-9]|1[0-2])",
    "day": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|\.)?",
    "gap": r"[-/., ]*(?:(?:de|del|of) )?",
    "quarter": (
        rf"(?<![a-z])(?P<quarter>(?:q|t(?=\d\W+\d{{4}})|(?:(?<=\d{{4}}\W)|(?<=\d{{4}}))t|{_QUARTER_WORD} ?)[1-4]"
        rf"|(?:[1-4](?:st|nd|rd|th|er|eme|e|o|\.)?|{'|'.join(' '.join(_ORDINALS).split())})[ -]?{_QUARTER_WORD}"
        r"|[1-4]q(?![a-z])|第?[1-4] ?(?:四半期|季度|분기))"
    ),
}
# Each is tried on what the earlier ones have left. They are compiled when they are first used.
_FORMS = [
    rf"(?<!\d){form.format(**_PIECES)}(?!\d)"
    for form in (
        r"{year}(?P<sign>[-/. ])(?P<month>\d\d?)(?P=sign)(?P<day>\d\d?)",
        r"{year}{month}(?P<day>[0-3]\d)",
        r"{year} ?[年년] ?(?P<month>\d\d?) ?(?:[月월] ?(?P<day>\d\d?) ?[日일]|(?=[月월]))",
        r"(?P<either>\d\d?)(?P<sign>[-/. ])(?P<other>\d\d?)(?P=sign){year}",
        r"(?P<span>\d\d?\.? ?(?:[-–]|to|bis|au|al) ?)?{day}{gap}{name}{gap}{year}",
        r"{name} ?(?P<span>\d\d? ?(?:[-–]|to) ?)?{day}[-, ]+{year}",
        r"{quarter}{gap}(?:fy ?)?{year}(?P<span>[-/–]\d\d(?:\d\d)?)?",
        r"{year}[-/. 年년]*{quarter}",
        r"{name}{gap}{year}",
        r"{name} ?['’](?P<short_year>[0-4]\d)",
        r"{year}[-/. ]*{name}",
        r"{year} ?[-/–] ?(?P<last_year>(?:19|20)\d\d)",
        r"{year}(?:[-/–](?P<month_or_year>\d\d)|[. ]?{month})",
        r"{year}[- ]?m(?P<month>\d\d?)",
        r"(?P<month>0[1-9]|1[0-2]|[1-9](?=/))[-/. ]{year}",
        r"(?<!\d[.,]){year}(?![a-z]|[.,]\d)",
        r"{quarter}",
        r"{name}",
        _NUMBERED_MONTH,
    )
]
# The day of printing, a base year and a serial number are not what a table is about.
_BESIDE_THE_POINT = (
    r"\b(?:printed|updated?|created|generated|published|released|revised|exported|run (?:on|date)|gedruckt|erstellt"
    r"|aktualisiert|imprime|mise? a jour|actualizado)\b:? (?:\w+ )?(?:\w+\.? )?\d+(?:\w*[-/., ]+(?:[^\W\d]+\.? )?\d+)*"
    r"|\d{4} ?= ?100|\d{4} (?:prices|dollars)"
    r"|(?:#|\b(?:no|nr|id|code|form|table|store|branch|account|invoice|order|room|unit|iso|cent(?:er|re))\b\.?) ?"
    r"\d{4}(?![-/. ]?\d)"
)
_OPEN_ENDED = re.compile(r"\b(?:since|before|after|until|seit|depuis|desde) (?:\w+\W+){0,3}\d{4}")
_BRACKETED = re.compile(rf"(.+)( \((?!.*{_YEAR})[^()]*\))")
_GAP = re.compile(r"[-_.,:/– ]+")
_MOST_GAPS = 8  # between the words of a name with a period
# What only qualifies a period, or bounds a range of numbers that look like years.
_NO_MEASURE = re.compile(
    rf"{_YEAR}|^\W*(?:est|estimated?|prelim|preliminary|prov|provisional|rev|revised|year|yr|cy|in|en|au|im"
    r"|spring|summer|fall|autumn|winter)\W*$"
    r"|^(?:to|or|and|vs)\b|\b(?:before|after|since|until|from|to|under|over|than|vs|pre|post|of|and|or|de|a)\W*$|[<>≤≥=]"
)


class Period(StrEnum):
    """The kinds of periods. Their values name the columns of long tables."""

    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"
    OTHER = "period"


class _Stretch(NamedTuple):
    first: tuple[int, int, int]
    last: tuple[int, int, int]
    text: str  # empty for a stretch that has no name, such as 2025/26


@lru_cache(maxsize=4096)
def period_of(label: str) -> Period | None:
    """Tell what kind of period a label without footnote marks names, if it names one."""
    text = spaced(label).strip(" .")
    if re.fullmatch(_YEAR, text):
        return Period.YEAR
    if text in MONTHS_IN_LABELS or re.fullmatch(_NUMBERED_MONTH, text):
        return Period.MONTH
    if re.fullmatch(_PIECES["quarter"], text):
        return Period.QUARTER
    is_dated = re.search(rf"(?<![\d.,]){_YEAR}(?!\d)", text) and (
        len(text.split()) <= _MOST_WORDS or any(re.fullmatch(form, text) for form in _FORMS)
    )
    return Period.OTHER if is_dated or is_temporal(label.strip(" .")) else None


@lru_cache(maxsize=4096)
def split_period(label: str) -> tuple[str, str] | None:
    """Part a name such as `gdp_1957` or `Q1 Sales (EUR)` into what is measured and when, if it says both."""
    name, unit = (found[1], found[2]) if (found := _BRACKETED.fullmatch(label)) else (label, "")
    if name.isalnum():
        name = re.sub(rf"(?<=[^\W\d]{{2}})(?={_YEAR}$)", " ", name)
    if _is_period(name) or len(gaps := list(_GAP.finditer(name))) > _MOST_GAPS:
        return None
    ends = [(name[: gap.start()], name[gap.end() :]) for gap in gaps]
    for measure, period in sorted([*ends, *(pair[::-1] for pair in ends)], key=lambda pair: -len(pair[1])):
        if _is_period(period := period.strip("()")):
            is_measure = re.search(r"[^\W\d]{2}", measure) and not _NO_MEASURE.search(spaced(measure))
            return (re.sub(" (?:in|en|au|im)$", "", measure) + unit, period.replace("_", " ")) if is_measure else None
    return None


def _is_period(text: str) -> bool:
    """Tell whether a text is a period and nothing more."""
    bare = spaced(text).removeprefix("fy").strip()
    return bool(re.fullmatch(_YEAR, bare)) or any(re.fullmatch(form, bare) for form in _FORMS)


def undated(words: tuple[str, ...]) -> tuple[str, ...]:
    """Drop the numbers and months, which change from one report to the next."""
    return tuple(word for word in words if word not in MONTHS_IN_LABELS and word != "q" and not word[-1].isdigit())


def source_period(file: str, sheet: str, title: str = "") -> str:
    """Give a table's period as `2026`, `2026-Q1`, `2026-03` or `2026-03-31`, or "" if that is not clear."""
    path = PurePath(file)
    texts = [re.sub(_BESIDE_THE_POINT, "|", spaced(text)) for text in (title, sheet, path.stem)]
    if any(map(_OPEN_ENDED.search, texts)):
        return ""
    by_text = [list(_mentions(text)) for text in texts]
    years = {_year(mention) for mentions in by_text for mention in mentions} - {0}
    if not years and any(by_text) and re.fullmatch(_PIECES["year"], path.parent.name):
        years = {int(path.parent.name)}
    if len(years) != 1 or sum(map(len, by_text)) > _MOST_MENTIONS:
        return ""
    readings = [
        _readings(mention, min(years), is_month_sure=position > 0 and not any(map(_year, mentions)))
        for position, mentions in enumerate(by_text)
        for mention in mentions
    ]
    answers = {answer for periods in product(*readings) if (answer := _innermost(periods)) is not None}
    return answers.pop() if len(answers) == 1 else ""


def _mentions(text: str) -> Iterator[dict[str, str]]:
    """Find each mention of a period, as the named parts of the form that it matches."""
    for form in _FORMS:
        if matches := list(re.finditer(form, text)):
            yield from ({name: part for name, part in match.groupdict().items() if part} for match in matches)
            text = re.sub(form, "|", text)


def _year(mention: dict[str, str]) -> int:
    return int(f"20{mention['short_year']}" if "short_year" in mention else mention.get("year", 0))


def _readings(mention: dict[str, str], year: int, *, is_month_sure: bool) -> list[_Stretch]:
    """List all that a mention may mean. With `is_month_sure`, a short name without a year is a month."""
    if "last_year" in mention or "span" in mention:
        return [_years(year, int(mention.get("last_year", year)))]
    if "quarter" in mention:
        quarter = _quarter(mention["quarter"])
        return [_Stretch((year, 3 * quarter - 2, 1), (year, 3 * quarter, _LAST_DAY), f"{year}-Q{quarter}")]
    if "either" in mention:
        first, second = int(mention["either"]), int(mention["other"])
        return _day(year, second, first) + ([] if mention["sign"] == "." else _day(year, first, second))
    if "month_or_year" in mention:
        number = int(mention["month_or_year"])
        return _month(year, number) + [_years(year, year + 1)] * (number == (year + 1) % 100)
    if "name" not in mention and "month" not in mention:
        return [_years(year, year)._replace(text=str(year))]
    month = MONTHS_IN_LABELS[mention["name"]] if "name" in mention else int(mention["month"])
    if "day" in mention:
        return _day(year, month, int(mention["day"]))
    is_sure = is_month_sure or _year(mention) or "month" in mention or len(mention["name"]) >= _SHORTEST_SURE_MONTH
    return [period if is_sure else period._replace(text="") for period in _month(year, month)]


def _quarter(text: str) -> int:
    if digit := re.search(r"\d", text):
        return int(digit[0])
    word = re.sub(rf"[ -]?{_QUARTER_WORD}$", "", text)
    return next(number for number, words in enumerate(_ORDINALS, 1) if re.fullmatch(words.replace(" ", "|"), word))


def _years(first: int, last: int) -> _Stretch:
    return _Stretch((first, 1, 1), (last, 12, _LAST_DAY), "")


def _month(year: int, month: int) -> list[_Stretch]:
    return [_Stretch((year, month, 1), (year, month, _LAST_DAY), f"{year}-{month:02}")] * len(_day(year, month, 1))


def _day(year: int, month: int, day: int) -> list[_Stretch]:
    with suppress(ValueError):
        return [_Stretch((year, month, day), (year, month, day), date(year, month, day).isoformat())]
    return []


def _innermost(periods: tuple[_Stretch, ...]) -> str | None:
    """Name the period that lies within all the others, or give None if they conflict."""
    bounds = max(period.first for period in periods), min(period.last for period in periods)
    return max((period.text for period in periods if period[:2] == bounds), default=None)
