"""Excel 2003's XML spreadsheets, which reporting systems still export under the name of a workbook."""

from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.files import File
from cellrole_converters.readers.formulas import link_target
from cellrole_converters.readers.iso_moments import iso_value
from cellrole_converters.readers.markup import attributes, children, chunks_of, is_true, local_name, stream, to_number
from cellrole_converters.readers.number_formats import BUILTIN_CODES
from cellrole_converters.readers.number_formats.dates import EPOCH
from cellrole_converters.readers.rich_text import flatten_runs
from cellrole_converters.readers.values import BOOLEANS, Value, error_value
from cellrole_converters.sheet import AttachmentKind, Flag, Style

_NAMED_FORMATS = {
    "General Number": 0,
    "Fixed": 2,
    "Standard": 4,
    "Currency": 8,
    "Percent": 10,
    "Scientific": 11,
    "Short Date": 14,
    "Medium Date": 15,
    "Long Date": 15,
    "Medium Time": 18,
    "Long Time": 19,
    "Short Time": 20,
    "General Date": 22,
}
_NAMED_CODES = {
    **{name: BUILTIN_CODES.get(number, "") for name, number in _NAMED_FORMATS.items()},
    "Euro Currency": "[$€-2] #,##0.00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}
_HORIZONTAL = excel_styles.HORIZONTAL | {"centeracrossselection": "across"}
_PANES = ("TopRowVisible", "LeftColumnVisible", "SplitHorizontal", "SplitVertical")
_DAY_ZERO = datetime(1899, 12, 31)


def read(source: File) -> Iterator[Draft]:
    """Read each worksheet of the file."""
    styles = {"Default": Style()}
    style_ids: dict[str | None, int] = {}
    drafts: list[Draft] = []
    rows = columns = range(0)
    with source.open("rb") as file:
        for name, element in stream(chunks_of(file), ("Workbook", "Styles", "Worksheet", "Table")):
            own = attributes(element)
            if name == "Style":
                styles[own.get("ID", "")] = _read_style(element, styles.get(own.get("Parent", ""), styles["Default"]))
            elif name == "Worksheet":
                drafts.append(Draft(own.get("Name", ""), styles=list(styles.values())))
                style_ids = {style_name: position for position, style_name in enumerate(styles)}
                rows = columns = range(0)
            elif name == "Column":
                columns = _covered(own, columns, "Span")
                drafts[-1].column_widths.append((columns, to_number(own.get("Width")) / excel_styles.CHARACTER_POINTS))
                drafts[-1].hidden_columns += [columns] * is_true(own.get("Hidden"))
            elif name == "Row":
                rows = _covered(own, rows, "Span")
                drafts[-1].hidden_rows += [rows] * is_true(own.get("Hidden"))
                _read_row(element, rows.start, drafts[-1], style_ids)
            elif name == "WorksheetOptions":
                drafts[-1].hidden = "Hidden" in element.findtext("{*}Visible", "")
                if element.find("{*}FreezePanes") is not None:
                    drafts[-1].declared.freeze(*(int(to_number(element.findtext("{*}" + tag))) for tag in _PANES))
    yield from drafts


def _covered(own: dict[str, str], previous: range, extra_attribute: str) -> range:
    """Give the rows or columns that an element covers. Without an index, they follow the previous ones."""
    start = int(to_number(own.get("Index"), previous.stop + 1)) - 1
    return range(start, start + 1 + int(min(to_number(own.get(extra_attribute)), MAX_COLUMNS)))


def _read_row(element: Element, row: int, draft: Draft, style_ids: dict[str | None, int]) -> None:
    row_style, columns = attributes(element).get("StyleID"), range(0)
    for cell in element:
        if local_name(cell.tag) != "Cell":
            continue
        own, parts = attributes(cell), children(cell)
        data = parts.get("Data")
        columns = _covered(own, columns, "MergeAcross")
        if "MergeAcross" in own or "MergeDown" in own:
            draft.merges.append(Box(row, columns.start, row + 1 + int(to_number(own.get("MergeDown"))), columns.stop))
        style_id = style_ids.get(own.get("StyleID", row_style), 0)
        value = own.get("Formula", "") if data is None else _value(data, draft.styles[style_id].number_format)
        if data is not None and len(data) and isinstance(value, str):
            draft.add(row, columns.start, *flatten_runs(draft.styles, style_id, [*_runs(data, draft.styles[style_id])]))
        else:
            draft.add(row, columns.start, value, style_id)
        draft.attach(row, columns.start, AttachmentKind.LINK, own.get("HRef") or link_target(own.get("Formula", "")))
        if "Comment" in parts:
            draft.attach(row, columns.start, AttachmentKind.COMMENT, "".join(parts["Comment"].itertext()))
        if "Formula" in own:
            draft.flag_last(Flag.FORMULA)
    draft.check_size()


def _value(data: Element, code: str) -> Value:
    text = "".join(data.itertext())
    try:
        match attributes(data).get("Type"):
            case "Number":
                return float(text)
            case "DateTime":
                return _moment(text, code)
            case "Boolean":
                return BOOLEANS[is_true(text)]
            case "Error" if text.strip():
                return error_value(text)
    except ValueError:
        pass
    return text


def _moment(text: str, code: str) -> Value:
    """Excel writes serials by its own calendar, which has a 29 February 1900 and so starts a day later."""
    return iso_value(text.replace("1900-02-29", "1900-03-01"), code, _DAY_ZERO if text < "1900-03" else EPOCH)


def _runs(element: Element, own: Style) -> Iterator[tuple[str, Style]]:
    """Yield the pieces of a text in HTML's tags. Where it has an `S` tag, only what lies in one is struck out."""
    name = local_name(element.tag)
    is_struck = name == "S" or (own.strike and not (name == "Data" and element.find(".//{*}S") is not None))
    style = own._replace(script=1 if name == "Sup" else own.script * (name != "Data"), strike=is_struck)
    yield element.text or "", style
    for child in element:
        yield from _runs(child, style)
        yield child.tail or "", style


def _read_style(element: Element, parent: Style) -> Style:
    parts = {name: attributes(part) for name, part in children(element).items()}
    style = parent
    if (font := parts.get("Font")) is not None:
        style = style._replace(
            font=font.get("FontName", ""),
            size=excel_styles.font_size(to_number(font.get("Size"), 10)),
            colour=excel_styles.font_colour(excel_styles.hex_colour(font.get("Color"))),
            bold=is_true(font.get("Bold")),
            italic=is_true(font.get("Italic")),
            underline=font.get("Underline", "None") != "None",
            strike=is_true(font.get("StrikeThrough")),
            script={"Superscript": 1, "Subscript": -1}.get(font.get("VerticalAlign", ""), 0),
        )
    if "Interior" in parts:
        style = style._replace(fill=excel_styles.hex_colour(parts["Interior"].get("Color")))
    if (alignment := parts.get("Alignment")) is not None:
        style = style._replace(
            horizontal=_HORIZONTAL.get(alignment.get("Horizontal", "").lower(), ""),
            indent=excel_styles.indent(to_number(alignment.get("Indent"))),
            wrap=is_true(alignment.get("WrapText")),
        )
    if "NumberFormat" in parts:
        code = parts["NumberFormat"].get("Format", "")
        style = style._replace(number_format=excel_styles.number_format(_NAMED_CODES.get(code, code)))
    return style
