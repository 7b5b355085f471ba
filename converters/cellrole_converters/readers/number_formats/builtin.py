"""The codes that a file names by number alone (ECMA-376 part 1, 18.8.30)."""

_SHORT_DATE, _ISO_DATE = "m/d/yyyy", "yyyy-mm-dd"

BUILTIN_CODES = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: '"$"#,##0_);("$"#,##0)',
    6: '"$"#,##0_);[Red]("$"#,##0)',
    7: '"$"#,##0.00_);("$"#,##0.00)',
    8: '"$"#,##0.00_);[Red]("$"#,##0.00)',
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: _SHORT_DATE,
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: f"{_SHORT_DATE} h:mm",
    37: "#,##0_);(#,##0)",
    38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)",
    40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)',
    42: '_("$"* #,##0_);_("$"* (#,##0);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    # These differ between Chinese, Japanese and Korean Excel, and a file does not say which wrote it.
    **dict.fromkeys((*range(27, 32), 36, *range(50, 55), 57, 58), _ISO_DATE),
    32: "h:mm",
    33: "h:mm:ss",
    # These are times in Chinese and dates in Japanese and Korean, so the value decides.
    **dict.fromkeys((34, 55), f"[<1]h:mm;{_ISO_DATE}"),
    **dict.fromkeys((35, 56), f"[<1]h:mm:ss;{_ISO_DATE}"),
}
# Thai Excel has the usual formats again, in its own digits and letters.
_THAI_TWINS = {59: 1, 60: 2, 61: 3, 62: 4, 67: 9, 68: 10, 69: 12, 70: 13, 75: 20, 76: 21, 78: 45, 79: 46, 80: 47}
BUILTIN_CODES |= {thai: BUILTIN_CODES[usual] for thai, usual in _THAI_TWINS.items()}
BUILTIN_CODES |= dict.fromkeys((*range(71, 75), 81), _ISO_DATE) | {77: f"{_ISO_DATE} h:mm"}
