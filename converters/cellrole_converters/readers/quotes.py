"""Quotation marks that open a field without enclosing it, as in `"Handy" clamp`."""

import re

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.separators import Dialect

_LINE_END = re.compile(r"\r\n?|\n")
_UP_TO_CLOSING = re.compile(r'"(?:[^"]++|"")*+"')


def protect_loose_quotes(text: str, dialect: Dialect) -> str:
    """Quote such fields properly, so that the CSV parser keeps their marks as text.

    Programs that write tabs often quote nothing, so there any loose mark is text. With other separators, one that would
    swallow rows is an error.
    """
    if dialect.is_padded or '"' not in text:
        return text
    ends = re.escape(dialect.separator) + r"\r\n"
    has_tabs = dialect.separator == "\t"
    # Where every line has as many tabs, no field holds one or spans lines, and two ditto marks are no pair.
    is_regular = has_tabs and len({line.count("\t") for line in _LINE_END.split(text) if line}) == 1
    inside = f'[^"{ends}]' if is_regular else '[^"]'
    field = re.compile(rf'"(?<![^{ends}]")(?:(?:{inside}++|"")*+" *+(?![^{ends}])|(?P<loose>[^{ends}]*+))')
    pieces, done = [], 0
    for match in field.finditer(text):
        if match["loose"] is None:
            continue
        if not (has_tabs or '"' in match["loose"].replace('""', "")):
            _check_closed(text, match.start())
            continue
        pieces += [text[done : match.start()], '"', match[0].replace('"', '""'), '"']
        done = match.end()
    return "".join([*pieces, text[done:]])


def _check_closed(text: str, start: int) -> None:
    """A lone mark would swallow the rows down to the next one, which then stands in the middle of a field."""
    quoted = _UP_TO_CLOSING.match(text, start)
    if quoted and _LINE_END.search(quoted[0]):
        line = len(_LINE_END.findall(text, 0, start)) + 1
        raise CellroleError(f"the quotation mark that opens a field in line {line} is never closed")
