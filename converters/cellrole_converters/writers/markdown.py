"""Writing tables as GitHub Flavored Markdown. A parser gives users' text back as text, whatever it holds."""

import re
from collections.abc import Iterable, Sequence

from cellrole_converters.tables.table import NUMERIC, UNIT, Column, Type
from cellrole_converters.wording import place_name
from cellrole_converters.writers.parts import About, Part, cut_into_parts
from cellrole_converters.writers.unicode import encodable, without_nul

# An underscore within a word and an ampersand that begins no entity mean nothing, so they are left readable.
# The last two choices keep a web address from becoming a link.
_INLINE_SYNTAX = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_BLOCK_SYNTAX = re.compile(r"^(\d*)((?<=\d)[.)](?!\S)|(?<!\d)[-+>#])")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_FRACTION = "a fraction of 1 (0.12 is 12%)"  # a reader who saw only the sign would take 0.12 for 0.12%


def to_markdown(columns: list[Column], about: About) -> str:
    """Give a table under its title and source, with its units, notes and warnings."""
    (whole,) = cut_into_parts(columns)
    return part_to_markdown(whole, about)


def part_to_markdown(part: Part, about: About) -> str:
    """Give one part as a section, which begins with the only heading in it."""
    return heading_of(part, about) + body_of(part, about)


def heading_of(part: Part, about: About, longest_title: int | None = None) -> str:
    """Give a part's heading, with the blank line after it."""
    title = _inline(about.title or place_name(about.file, about.sheet) or "Table").replace("#", r"\#")
    if longest_title and len(title) > longest_title:
        title = f"{title[: longest_title - 1]}…"
    return f"# {title}" + (f" (part {part.number} of {part.total})" if part.total > 1 else "") + "\n\n"


def body_of(part: Part, about: About) -> str:
    """Give all of a part that follows its heading."""
    table = "\n".join(table_lines(part.columns)) if part.columns else ""
    blocks = (_facts(part, about), table, _list("Notes", about.notes), _list("Warnings", about.warnings))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(part: Part, about: About) -> str:
    facts = {
        "File": about.file,
        "Sheet": about.sheet,
        "Range": about.range,
        "Cells of this part": part.range if part.total > 1 else "",
        "In the sheet": "; ".join(f"{each.name} = {_source(each)}" for each in part.columns if each.letter),
        "Turned": "source_row is the number of a column in the sheet, with 1 for A" if part.is_turned else "",
        "Units": "; ".join(f"{each.name} = {_unit(each)}" for each in part.columns if each.unit),
        "Where the unit is %, the value is": _FRACTION if _has_fractions(part.columns) else "",
        "Derived columns": "; ".join(each.name for each in part.columns if each.derived),
        "Footnote marks": "; ".join(f"{each.name} = {' '.join(each.marks)}" for each in part.columns if each.marks),
        "Confidence": "" if about.confidence is None else f"{about.confidence:.2f}",
    }
    return "\n".join(f"- {name}: {_inline(text)}" for name, text in facts.items() if text)


def _source(column: Column) -> str:
    noun = "row" if column.letter[0].isdigit() else "column"
    if "-" in column.letter:  # several were unpivoted into it
        return f"{noun}s {column.letter}"
    source, _, offset = column.letter.partition("+")
    return f"{noun} {source}" + (f" at source_row + {offset}" if offset else "")


def _unit(column: Column) -> str:
    return _FRACTION if column.unit == "%" else column.unit


def _has_fractions(columns: list[Column]) -> bool:
    """Tell whether a column of units that Cellrole added holds `%`."""
    return any(not each.letter and each.name.endswith(UNIT) and "%" in each.texts() for each in columns)


def table_lines(columns: list[Column]) -> list[str]:
    """Give the line of names, the rule below it, and a line for each record."""
    names = [_inline(column.name) for column in columns]
    rules = ["--:" if column.type in NUMERIC else "---" for column in columns]
    texts = [list(map(_inline, each.texts())) if each.type == Type.TEXT else each.texts() for each in columns]
    rows: Iterable[Sequence[str]] = (names, rules, *zip(*texts, strict=True))
    return [f"| {' | '.join(row)} |" for row in rows]


def _list(name: str, texts: Sequence[str]) -> str:
    items = [as_line(_inline(text)) for text in texts]
    return f"{name}:\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def as_line(escaped: str) -> str:
    """Keep a text at the start of a line from beginning a list, a quotation or a heading."""
    return _BLOCK_SYNTAX.sub(r"\1\\\2", escaped.lstrip())


def _inline(text: str) -> str:
    """Escape a text so that it is read as plain text, also within a table's cell."""
    escaped = _INLINE_SYNTAX.sub(r"\\\g<0>", without_nul(encodable(text.strip())))
    return _LINE_BREAK.sub("<br>", escaped)
