"""Some libraries save 0 as every formula's result, and ask Excel to calculate on loading. Other zeros are real."""

import ast
import operator
import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import Box
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.formulas import Formula
from cellrole_converters.readers.markup import is_true

_PLACEHOLDER_WRITERS = ("124519", "999999")  # the calcId of XlsxWriter and its kin, and of PhpSpreadsheet
_RANGE = re.compile(r"\b[A-Z]{1,3}\d+(?::[A-Z]{1,3}\d+)?\b(?!\()")
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FUNCTIONS: dict[str, Callable[[list[float]], float]] = {
    "SUM": sum,
    "MIN": min,
    "MAX": max,
    "AVERAGE": lambda numbers: sum(numbers) / len(numbers),
    "ABS": lambda numbers: abs(numbers[0]),
}
_LONGEST_FORMULA = 255  # characters
_MOST_LOOKUPS = 2_000_000  # of cells, for one sheet
_NEARLY_ZERO = 1e-9


class Zeros(Enum):
    """What the workbook says of its formulas' zeros."""

    CALCULATED = auto()
    DOUBTFUL = auto()
    LIKELY_PLACEHOLDERS = auto()

    @classmethod
    def of(cls, calculation: Element | None) -> "Zeros":
        """Judge by the workbook's `calcPr` element, which says whether to calculate on loading."""
        if calculation is None or not is_true(calculation.get("fullCalcOnLoad")):
            return cls.CALCULATED
        return cls.LIKELY_PLACEHOLDERS if calculation.get("calcId") in _PLACEHOLDER_WRITERS else cls.DOUBTFUL


class Zero(NamedTuple):
    """A cell whose formula has 0 as its saved result."""

    position: int  # in the draft
    formula: Formula
    row: int
    column: int

    @property
    def text(self) -> str:
        """The formula as this cell shows it."""
        return self.formula.text_at(self.row, self.column)


def settle_zeros(draft: Draft, zeros: list[Zero], trust: Zeros) -> None:
    """Show the formulas in place of their zeros, unless those are real. Plain arithmetic is worked out to tell."""
    calculator, are_all_real, is_refuted = _Calculator(draft), True, False
    for zero in zeros:
        result = calculator.result_of(zero.text)
        are_all_real &= result is not None
        is_refuted = result is not None and abs(result) > _NEARLY_ZERO
        if is_refuted:
            break
    if is_refuted or (not are_all_real and trust is Zeros.LIKELY_PLACEHOLDERS):
        for zero in zeros:
            draft.replace(zero.position, zero.text)
    elif not are_all_real:
        draft.findings += (Finding(Code.ZERO_RESULTS),)


class _Calculator:
    def __init__(self, draft: Draft) -> None:
        self._values = dict(zip(zip(draft.cells[0::4], draft.cells[1::4], strict=True), draft.cells[3::4], strict=True))
        self._lookups = 0

    def result_of(self, formula: str) -> float | None:
        """Work a formula out, or give None if it is more than plain arithmetic on this sheet's numbers."""
        if len(formula) > _LONGEST_FORMULA or '"' in formula:
            return None
        try:
            expression = _RANGE.sub(r'"\g<0>"', formula.upper().replace("$", "").removeprefix("=").strip())
            return self._number(ast.parse(expression, mode="eval").body)
        except (SyntaxError, ValueError, LookupError, ArithmeticError, CellroleError):
            return None

    def _number(self, node: ast.expr) -> float:
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Constant(str() as name):
                (value,) = self._values_in(name)
                if value is None or isinstance(value, float):
                    return value or 0.0
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return self._number(operand) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, operation, right):
                return _OPERATORS[type(operation)](self._number(left), self._number(right))
            case ast.Call(ast.Name(name), arguments):
                return _FUNCTIONS[name]([number for argument in arguments for number in self._numbers(argument)])
        raise ValueError

    def _numbers(self, node: ast.expr) -> list[float]:
        """A function passes over the texts and blanks in a range."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return [value for value in self._values_in(node.value) if isinstance(value, float)]
        return [self._number(node)]

    def _values_in(self, name: str) -> list[object]:
        box = Box.from_a1(name)
        rows, columns = range(box.top, box.bottom), range(box.left, box.right)
        self._lookups += len(rows) * len(columns)
        if self._lookups > _MOST_LOOKUPS:
            raise LookupError
        return [self._values.get((row, column)) for row in rows for column in columns]
