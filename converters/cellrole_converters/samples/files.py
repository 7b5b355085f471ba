"""Writes samples to disk as a corpus, with the same bytes on every run."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from cellrole_converters.labels import COLUMNS
from cellrole_converters.ranges import Box, cell_name, column_letters
from cellrole_converters.samples.pages import generate_samples
from cellrole_converters.sheet import Border, Flag, Kind, Sheet, Style

if TYPE_CHECKING:
    from openpyxl import Workbook

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
_UNCACHED_FORMULA = re.compile(r'(<c r="(\w+)"[^>]*><f>[^<]*</f>)<v ?(?:/>|></v>)')


def write_samples(folder: Path, count: int, seed: int) -> None:
    """Write `count` generated spreadsheets into `folder/files`, and their labels into `folder/labels.csv`."""
    (folder / "files").mkdir(parents=True, exist_ok=True)
    labels: list[Iterable[str]] = [COLUMNS]
    for sample in generate_samples(count, seed):
        write = _write_csv if sample.file.endswith(".csv") else _write_xlsx
        write(folder / "files" / sample.file, sample.sheet)
        labels += [(sample.file, sample.sheet.name, box.a1, label) for box, label in sample.labels.rows]
    _write_rows(folder / "labels.csv", labels)


def _write_rows(path: Path, rows: Iterable[Iterable[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _write_csv(path: Path, sheet: Sheet) -> None:
    grid = np.full((sheet.rows.max() + 1, sheet.columns.max() + 1), "", object)
    grid[sheet.rows, sheet.columns] = sheet.texts
    _write_rows(path, grid)


def _write_xlsx(path: Path, sheet: Sheet) -> None:
    """openpyxl stamps the time and saves no value with a formula, so its archive is rewritten."""
    saved = io.BytesIO()
    _workbook(sheet).save(saved)
    values = dict(zip(map(cell_name, sheet.rows, sheet.columns), sheet.numbers, strict=True))
    with ZipFile(saved) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            xml = _TIMESTAMP.sub("2024-01-01T00:00:00Z", source.read(name).decode())
            xml = _UNCACHED_FORMULA.sub(lambda cell: f"{cell[1]}<v>{values[cell[2]]}</v>", xml)
            target.writestr(ZipInfo(name), xml, ZIP_STORED)  # deflated bytes would depend on the zlib build


def _workbook(sheet: Sheet) -> "Workbook":
    """Only sums are written as formulas, since a `Sheet` does not keep what the others compute."""
    from openpyxl import Workbook

    workbook = Workbook()
    worksheet = workbook.worksheets[0]
    worksheet.title = sheet.name
    values = np.where(sheet.kinds == Kind.TEXT, sheet.texts, sheet.numbers)
    for index in np.flatnonzero(sheet.flags & Flag.AGGREGATE):
        boxes = [Box(*box) for box in sheet.references[sheet.references[:, 0] == index, 1:].tolist()]
        if np.isclose(sum(np.nansum(sheet.numbers[sheet.cells_in(box)]) for box in boxes), sheet.numbers[index]):
            values[index] = f"=SUM({','.join(box.a1 for box in boxes)})"
    styles = [_style_attributes(style) for style in sheet.styles]
    for row, column, value, style_id in zip(sheet.rows, sheet.columns, values, sheet.style_ids, strict=True):
        cell = worksheet.cell(int(row) + 1, int(column) + 1, value)
        for name, attribute in styles[style_id].items():
            setattr(cell, name, attribute)
    for box in sheet.merges.tolist():
        worksheet.merge_cells(Box(*box).a1)
    for column, width in sheet.column_widths.items():
        worksheet.column_dimensions[column_letters(column)].width = width
    return workbook


def _style_attributes(style: Style) -> dict[str, Any]:
    from openpyxl import styles

    border_styles: dict[int, Any] = {Border.NONE: None, Border.THIN: "thin", Border.MEDIUM: "medium"}
    sides = {
        side: styles.Side(border_styles[getattr(style, f"border_{side}")])
        for side in ("left", "right", "top", "bottom")
    }
    horizontal: Any = "centerContinuous" if style.horizontal == "across" else style.horizontal or None
    return {
        "font": styles.Font(style.font, style.size, style.bold, style.italic, color=style.colour or None),
        "fill": styles.PatternFill("solid", style.fill) if style.fill else styles.PatternFill(),
        "border": styles.Border(sides["left"], sides["right"], sides["top"], sides["bottom"]),
        "alignment": styles.Alignment(horizontal, wrap_text=style.wrap, indent=style.indent),
        "number_format": style.number_format or "General",
    }
