"""The imagined author of one sheet: a language, a house style and habits of writing."""

import re
from collections.abc import Callable
from random import Random
from typing import TypeVar

from cellrole_converters.samples.layouts.vocabulary import VOCABULARIES
from cellrole_converters.samples.looks import Look, draw_look
from cellrole_converters.sheet import Border, Style

T = TypeVar("T")

_CSV_SHARE = 0.42
_ATTEMPTS_AT_A_NEW_TEXT = 6
_DATE_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd", "m/d/yyyy", "dd/mm/yyyy", "d-mmm-yy", "mm/dd/yy", "mmm d, yyyy")
_MONEY_FORMATS = ("{}", "{}", '"$"{}', '"£"{}', '{} "€"', "{0};({0})", '"$"{0};("$"{0})', '{0};({0});"-"')


def _snake_case(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_") or text


def _camel_case(text: str) -> str:
    return text.title().replace(" ", "")


class Author:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.vocabulary = random.choice(VOCABULARIES)
        self.is_csv = self.chance(_CSV_SHARE)
        self.look = self._draw_look()
        self.invented_share = self.one_of(0, 0, 0.1, 0.3, 0.7)
        self.formats_numbers = self.chance(0.5 if self.is_csv else 0.7)
        self.decimal_comma = self.is_csv and self.vocabulary.decimal_comma and self.chance(0.7)
        self.date_format = "dd.mm.yyyy" if self.decimal_comma else random.choice(_DATE_FORMATS)
        self.money_format = random.choice(_MONEY_FORMATS)
        cases: list[Callable[[str], str]] = [str, str.title, str.upper, str.lower, _snake_case, _camel_case]
        self.heading_case = random.choices(cases, (12, 2, 2, 2, 4 if self.is_csv else 1, 1))[0]

    def _draw_look(self) -> Look:
        """People style some parts of a sheet and not others, so each part may stay plain."""
        look = draw_look(self.random, text_only=self.is_csv)
        if self.is_csv:
            return look._replace(formulas=False)
        plain = Style(font=look.body.font, size=look.body.size)
        if self.chance(0.3):
            header = self.one_of(plain, plain._replace(bold=True), plain._replace(bold=True))
            title = self.one_of(plain, header, look.title)
            return Look(plain, header, plain, self.one_of(plain, header), title, plain, self.chance(0.6), False)
        underlined, ruled = look.body._replace(underline=True), look.body._replace(border_top=Border.THIN)
        return look._replace(
            header=self.one_of(*[look.header] * 8, underlined, underlined._replace(bold=True)),
            total=self.one_of(*[look.total] * 4, ruled, ruled._replace(border_bottom=Border.DOUBLE)),
            group=self.one_of(*[look.group] * 4, underlined, look.header._replace(horizontal="")),
            title=self.one_of(*[look.title] * 5, plain),
            note=self.one_of(look.note, look.note, plain, plain._replace(colour=self.one_of("FF0000", "7F7F7F"))),
        )

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def one_of(self, *options: T) -> T:
        return self.random.choice(options)

    def between(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def say(self, topic: str) -> str:
        """A real word or phrase of the topic."""
        return self.random.choice(self.vocabulary.topics[topic])

    def word(self) -> str:
        """An invented word."""
        return "".join(self.random.choices(self.vocabulary.syllables, k=self.one_of(2, 2, 2, 3, 3, 4))).capitalize()

    def phrase(self, most_words: int = 3) -> str:
        count = min(self.between(1, most_words), self.between(1, most_words))
        return self.vocabulary.space.join(self.word() for _ in range(count)).capitalize()

    def term(self, topic: str) -> str:
        """A phrase of the topic, or an invented one in its place."""
        return self.phrase() if self.chance(self.invented_share) else self.say(topic)

    def terms(self, topic: str, count: int) -> list[str]:
        return self.distinct(lambda: self.term(topic), count)

    def distinct(self, draw: Callable[[], str], count: int) -> list[str]:
        """`count` different texts. Invented ones follow when `draw` runs out."""
        texts: dict[str, None] = {}
        while len(texts) < count:
            attempts = (draw() for _ in range(_ATTEMPTS_AT_A_NEW_TEXT))
            texts[next((text for text in attempts if text not in texts), None) or self.phrase()] = None
        return list(texts)

    def person(self, pattern: str = "{0} {1}") -> str:
        given, family = (self.word() if self.chance(0.3) else self.say(topic) for topic in ("given", "family"))
        return pattern.format(given, family, given[0])

    def firm(self) -> str:
        return self.vocabulary.space.join((self.one_of(self.word(), self.say("family")), self.say("legal_form")))

    def sentence(self) -> str:
        space = self.vocabulary.space
        parts = [self.say("opening"), self.term("object").lower(), self.say("ending")]
        return space.join(parts[: self.one_of(2, 3, 3) if space else 3]) + self.one_of("." if space else "。", "")

    def paragraph(self) -> str:
        return " ".join(self.sentence().rstrip(".") + "." for _ in range(self.between(2, 4)))
