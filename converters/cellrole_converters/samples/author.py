"""The imagined author of one sheet: a language, a house style and habits of writing."""

import re
from collections.abc import Callable
from copy import copy
from random import Random
from typing import NamedTuple, Self, TypeVar

from cellrole_converters.samples.vocabulary import VOCABULARIES
from cellrole_converters.sheet import Border, Style

_UNSTYLED_SHARE = 0.15
_PALETTES = (("1F3864", "DDEBF7"), ("375623", "E2EFDA"), ("404040", "E7E6E6"), ("833C0B", "FCE4D6"))
T = TypeVar("T")

_ATTEMPTS_AT_A_NEW_TEXT = 6
_RAREST_TIDY_HABIT = 0.25
_DATE_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd", "m/d/yyyy", "dd/mm/yyyy", "d-mmm-yy", "mm/dd/yy", "mmm d, yyyy")
_MONEY_FORMATS = ("{}", "{}", '"$"{}', '"£"{}', '{} "€"', "{0};({0})", '"$"{0};("$"{0})', '{0};({0});"-"')


class SheetLook(NamedTuple):
    """The style of each part of a sheet, and whether its author merges cells and writes formulas."""

    body: Style
    header: Style
    total: Style
    group: Style
    title: Style
    note: Style
    merges: bool
    formulas: bool


def _house_style(random: Random, text_only: bool) -> SheetLook:
    """Choose a look at random. With `text_only`, as for a CSV file, every part is plain."""
    plain = Style(font=random.choice(("Calibri", "Arial", "Times New Roman")), size=random.choice((10.0, 11.0)))
    if text_only or random.random() < _UNSTYLED_SHARE:
        return SheetLook(plain, plain, plain, plain, plain, plain, merges=False, formulas=random.random() < 0.5)
    dark, light = random.choice(_PALETTES)
    border = Border.THIN if random.random() < 0.3 else Border.NONE
    body = plain._replace(border_top=border, border_right=border, border_bottom=border, border_left=border)
    bold = body._replace(bold=True)
    header = random.choice(
        (
            bold._replace(fill=dark, colour="FFFFFF"),
            bold._replace(fill=light),
            bold._replace(border_bottom=Border.MEDIUM),
            body._replace(border_top=Border.THIN, border_bottom=Border.THIN),
            bold,
        )
    )
    return SheetLook(
        body=body,
        header=header._replace(horizontal=random.choice(("center", "center", "")), wrap=random.random() < 0.3),
        total=random.choice((bold._replace(border_top=Border.THIN), bold._replace(fill=light), bold, body)),
        group=random.choice((bold, bold._replace(italic=True), bold._replace(colour=dark), body)),
        title=plain._replace(
            bold=True, size=plain.size + random.choice((0, 1, 3, 5)), colour=random.choice(("", dark))
        ),
        note=plain._replace(italic=random.random() < 0.5, size=plain.size - random.choice((0, 1, 2))),
        merges=random.random() < 0.7,
        formulas=random.random() < 0.6,
    )


def _snake_case(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_") or text


def _camel_case(text: str) -> str:
    return text.title().replace(" ", "")


class Author:
    """The source of every random choice for one sheet. Its habits are drawn once, and hold for the whole sheet."""

    CSV_SHARE = 0.42
    MARKS_UP = True  # whether its workbooks may declare ranges and rule empty cells
    FITTED_SHARE = 0.5  # of workbooks, whose columns are as wide as their tables need

    def __init__(self, random: Random) -> None:
        self.random = random
        self.vocabulary = random.choice(VOCABULARIES)
        self.is_csv = self.chance(self.CSV_SHARE)
        self.look = self._draw_look()
        self.invented_share = self.one_of(0, 0, 0.1, 0.3, 0.7)
        self.formats_numbers = self.chance(0.5 if self.is_csv else 0.7)
        self.decimal_comma = self.is_csv and self.vocabulary.decimal_comma and self.chance(0.7)
        self.date_format = "dd.mm.yyyy" if self.decimal_comma else random.choice(_DATE_FORMATS)
        self.money_format = random.choice(_MONEY_FORMATS)
        cases: list[Callable[[str], str]] = [str, str.title, str.upper, str.lower, _snake_case, _camel_case]
        self.heading_case = random.choices(cases, (12, 2, 2, 2, 4 if self.is_csv else 1, 1))[0]

    def _draw_look(self) -> SheetLook:
        """People style some parts of a sheet and not others, so each part may stay plain."""
        look = _house_style(self.random, text_only=self.is_csv)
        if self.is_csv:
            return look._replace(formulas=False)
        plain = Style(font=look.body.font, size=look.body.size)
        if self.chance(0.3):
            header = self.one_of(plain, plain._replace(bold=True), plain._replace(bold=True))
            title = self.one_of(plain, header, look.title)
            return SheetLook(plain, header, plain, self.one_of(plain, header), title, plain, self.chance(0.6), False)
        underlined, ruled = look.body._replace(underline=True), look.body._replace(border_top=Border.THIN)
        return look._replace(
            header=self.one_of(*[look.header] * 8, underlined, underlined._replace(bold=True)),
            total=self.one_of(*[look.total] * 4, ruled, ruled._replace(border_bottom=Border.DOUBLE)),
            group=self.one_of(*[look.group] * 4, underlined, look.header._replace(horizontal="")),
            title=self.one_of(*[look.title] * 5, plain),
            note=self.one_of(look.note, look.note, plain, plain._replace(colour=self.one_of("FF0000", "7F7F7F"))),
        )

    def with_habits(self, seed: float) -> Self:
        """Give a copy that makes the same choices for the same seed, as a program lays out each table alike."""
        author = copy(self)
        author.random = Random(seed)
        return author

    def chance(self, probability: float) -> bool:
        """Give True with this probability."""
        return self.random.random() < probability

    def one_of(self, *options: T) -> T:
        """Choose one of the options. One that is listed twice is twice as likely."""
        return self.random.choice(options)

    def between(self, least: int, most: int) -> int:
        """Draw a whole number, with both ends included."""
        return self.random.randint(least, most)

    def say(self, topic: str) -> str:
        """Choose a real word or phrase of the topic."""
        return self.random.choice(self.vocabulary.topics[topic])

    def word(self) -> str:
        """Invent a word."""
        return "".join(self.random.choices(self.vocabulary.syllables, k=self.one_of(2, 2, 2, 3, 3, 4))).capitalize()

    def phrase(self, most_words: int = 3) -> str:
        """Invent a phrase, which is more often short than long."""
        count = min(self.between(1, most_words), self.between(1, most_words))
        return self.vocabulary.space.join(self.word() for _ in range(count)).capitalize()

    def term(self, topic: str) -> str:
        """Choose a phrase of the topic, or now and then invent one."""
        return self.phrase() if self.chance(self.invented_share) else self.say(topic)

    def terms(self, topic: str, count: int) -> list[str]:
        """Give `count` different terms of the topic."""
        return self.distinct(lambda: self.term(topic), count)

    def distinct(self, draw: Callable[[], str], count: int) -> list[str]:
        """Give `count` different texts from `draw`. Invented ones follow when it runs out."""
        texts: dict[str, None] = {}
        while len(texts) < count:
            attempts = (draw() for _ in range(_ATTEMPTS_AT_A_NEW_TEXT))
            texts[next((text for text in attempts if text not in texts), None) or self.phrase()] = None
        return list(texts)

    def person(self, pattern: str = "{0} {1}") -> str:
        """Name a person. The pattern's fields are the given name, the family name and the initial."""
        given, family = (self.word() if self.chance(0.3) else self.say(topic) for topic in ("given", "family"))
        return pattern.format(given, family, given[0])

    def firm(self) -> str:
        """Name a company, with its legal form."""
        return self.vocabulary.space.join((self.one_of(self.word(), self.say("family")), self.say("legal_form")))

    def sentence(self) -> str:
        """Put together a sentence such as a remark might hold."""
        space = self.vocabulary.space
        parts = [self.say("opening"), self.term("object").lower(), self.say("ending")]
        return space.join(parts[: self.one_of(2, 3, 3) if space else 3]) + self.one_of("." if space else "。", "")

    def paragraph(self) -> str:
        """Put together two to four sentences."""
        return " ".join(self.sentence().rstrip(".") + "." for _ in range(self.between(2, 4)))


class TidyAuthor(Author):
    """An author for people to read, who uses real words, formats numbers and keeps to the house style."""

    CSV_SHARE = 0.25
    MARKS_UP = False
    FITTED_SHARE = 1.0

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.look = _house_style(random, text_only=self.is_csv)
        self.invented_share, self.formats_numbers, self.heading_case = 0, True, str

    def chance(self, probability: float) -> bool:
        """Give True with this probability, but never do what few authors do."""
        return probability >= _RAREST_TIDY_HABIT and super().chance(probability)

    def word(self) -> str:
        """Choose a family name, which can also name a firm or a place."""
        return self.say("family")

    def phrase(self, most_words: int = 3) -> str:
        """Name a site, as in "Baker 12". The number lets a long list go on when the real words run out."""
        return f"{self.word()} {self.between(1, 99)}"
