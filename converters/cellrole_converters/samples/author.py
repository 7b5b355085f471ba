"""The imagined author of one sheet: a language, a house style and habits of writing."""

import re
from collections.abc import Callable
from random import Random
from typing import TypeVar

from cellrole_converters.samples.looks import SheetLook, draw_look
from cellrole_converters.samples.vocabulary import VOCABULARIES
from cellrole_converters.sheet import Border, Style

T = TypeVar("T")

_ATTEMPTS_AT_A_NEW_TEXT = 6
_RAREST_TIDY_HABIT = 0.25
_DATE_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd", "m/d/yyyy", "dd/mm/yyyy", "d-mmm-yy", "mm/dd/yy", "mmm d, yyyy")
_MONEY_FORMATS = ("{}", "{}", '"$"{}', '"£"{}', '{} "€"', "{0};({0})", '"$"{0};("$"{0})', '{0};({0});"-"')


def _snake_case(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_") or text


def _camel_case(text: str) -> str:
    return text.title().replace(" ", "")


class Author:
    """The source of every random choice for one sheet. Its habits are drawn once, and hold for the whole sheet."""

    CSV_SHARE = 0.42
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
        look = draw_look(self.random, text_only=self.is_csv)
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
    FITTED_SHARE = 1.0

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.look = draw_look(random, text_only=self.is_csv)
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
