"""OpenDocument's data styles as Excel format codes."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.markup import attributes, local_name, to_number

_MOST_DIGITS = 30
# The short and the long form of each field.
_FIELDS = {
    "year": ("yy", "yyyy"),
    "month": ("m", "mm"),
    "day": ("d", "dd"),
    "day-of-week": ("ddd", "dddd"),
    "hours": ("h", "hh"),
    "minutes": ("m", "mm"),
    "seconds": ("s", "ss"),
    "am-pm": ("AM/PM", "AM/PM"),
    "text-content": ("@", "@"),
}


def format_code(name: str, data_styles: Mapping[str, Element]) -> str:
    """Translate the named data style, with the styles that it uses for negative numbers and zero."""
    if name not in data_styles:
        return ""
    style = data_styles[name]
    sections: list[str] = []
    for mapping in map(attributes, style.iterfind("{*}map")):
        condition = mapping.get("condition", "").removeprefix("value()").replace("!=", "<>")
        if mapping.get("apply-style-name") in data_styles:
            is_implied = condition in ((">0", ">=0"), ("<0",), ("=0",), ())[min(len(sections), 3)]
            sections.append(
                ("" if is_implied else f"[{condition}]") + _section(data_styles[mapping["apply-style-name"]])
            )
    return excel_styles.number_format(";".join([*sections, _section(style)]))


def _section(style: Element) -> str:
    pieces = [_piece(element, local_name(style.tag) == "percentage-style") for element in style]
    if pieces and attributes(style).get("truncate-on-overflow") == "false" and pieces[0].isalpha():
        pieces[0] = f"[{pieces[0]}]"
    return "".join(pieces)


def _piece(element: Element, is_percentage: bool) -> str:
    name, own = local_name(element.tag), attributes(element)

    def zeros(attribute: str) -> str:
        return "0" * int(max(0, min(to_number(own.get(attribute)), _MOST_DIGITS)))

    decimals = f".{zeros('decimal-places')}".rstrip(".")
    if name in _FIELDS:
        return "mm" * (own.get("textual") == "true") + _FIELDS[name][own.get("style") == "long"] + decimals
    if name in ("text", "currency-symbol"):
        if not (element.text or "").strip(" -/:()$"):
            return element.text or ""
        text = '"' + (element.text or "").replace('"', "") + '"'
        return (text.replace("%", '"%"') if is_percentage else text).replace('""', "")
    if name == "fraction":
        places = "?" * (len(zeros("min-denominator-digits")) or 1)
        return "# " * ("min-integer-digits" in own) + f"?/{own.get('denominator-value', places)}"
    whole = zeros("min-integer-digits")
    if name == "scientific-number":
        return f"{whole or '0'}{decimals}E+{zeros('min-exponent-digits') or '0'}"
    if name != "number":
        return ""
    if own.get("grouping") == "true":
        return f"#,{whole.rjust(3, '#')}{decimals}"
    return (whole or "#") + decimals if "decimal-places" in own or is_percentage or len(whole) > 1 else "General"
