"""The house style of a sample."""

from random import Random
from typing import NamedTuple

from cellrole_converters.sheet import Border, Style

_UNSTYLED_SHARE = 0.15
_PALETTES = (("1F3864", "DDEBF7"), ("375623", "E2EFDA"), ("404040", "E7E6E6"), ("833C0B", "FCE4D6"))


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


def draw_look(random: Random, text_only: bool) -> SheetLook:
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
