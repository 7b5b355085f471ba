"""Sheets drawn as text: a line for each row, `|` between cells, and a role's letter before a colon (data has none)."""

import re

import numpy as np

from cellrole_backend.structure.outline import outline
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, GROUP_HEADER
from cellrole_converters.tables.extraction import extract_tables
from tests.sheets import sheet_of

_ROLES = {letter: position for position, letter in enumerate("hd=gtno")}


def draw(picture, merges=(), *, stored=True, **fields):
    """A sheet and its roles. `H ` before a line makes all its cells headers, and `S ` derived."""
    rows, roles = [], []
    for line in picture.removeprefix("\n").splitlines():
        line = line.strip()
        usual = _ROLES[{"H ": "h", "S ": "="}[line[:2]]] if line[:2] in ("H ", "S ") else DATA
        rows.append([])
        for text in (line if usual == DATA else line[2:]).split("|"):
            role = usual
            if re.match(r"[hd=gtno]:", text):
                role, text = _ROLES[text[0]], text[2:]
            text = text.replace("~", " ")
            is_number = stored and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text)
            rows[-1].append((float if "." in text else int)(text) if is_number else text)
            roles += [role] * bool(text)
    boxes = np.array([Box.from_a1(merge) for merge in merges], np.int32).reshape(-1, 4)
    return sheet_of(rows, merges=boxes, **fields), np.array(roles, np.int8)


def structure_of(sheet, roles, boxes=None, *, given=False, role_set=DEFAULT_ROLES):
    """Without `boxes`, all the cells that have a table's role are one table."""
    if boxes is None:
        inside = role_set.to_base(roles) <= GROUP_HEADER
        rows, columns = sheet.rows[inside].tolist(), sheet.columns[inside].tolist()
        boxes = [Box(min(rows), min(columns), max(rows) + 1, max(columns) + 1)] if rows else []
    boxes = [Box.from_a1(box) if isinstance(box, str) else box for box in boxes]
    confidence, is_given = np.ones(len(sheet), np.float32), np.full(len(sheet), given)
    return outline(sheet, role_set, roles, confidence, is_given, boxes)


def tables_of(picture, merges=(), *, stored=True, boxes=None, given=False, **options):
    sheet, roles = draw(picture, merges, stored=stored)
    return extract_tables(sheet, structure_of(sheet, roles, boxes, given=given), **options).tables


def columns_of(picture, merges=(), **options):
    """The only table, as lists of texts by name."""
    (table,) = tables_of(picture, merges, **options)
    return {column.name: column.texts() for column in table.columns}


def names_of(picture, merges=()):
    (table,) = tables_of(picture, merges)
    return [column.name for column in table.columns if column.letter]
