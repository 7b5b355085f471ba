"""Sheets that are hard to show, and what is stored of them."""

from random import Random

from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import open_task
from tests.sheets import sheet_of


def figures(random, count):
    return [random.randrange(100, 999) for _ in range(count)]


def groups(count, size=4):
    """A title, a header, and groups that each have a heading and a total."""
    random, rows = Random(count), [["Sales by branch"], ["Product", "Jan", "Feb", "Mar"]]
    for group in range(count):
        records = [figures(random, 3) for _ in range(size)]
        rows += [[f"Branch {group}"], *([f"Product {at}", *record] for at, record in enumerate(records))]
        rows.append([f"Total branch {group}", *map(sum, zip(*records, strict=True))])
    return rows


def records(rows, columns):
    random = Random(rows)
    header = ["Name", *(f"Series number {column}" for column in range(1, columns))]
    return [header, *([f"item {row}", *figures(random, columns - 1)] for row in range(1, rows))]


def add(rig, sheet, file="sheet.xlsx"):
    """Give the new task's id."""
    rig.tasks.create([sheet_task(file, file.encode().hex().zfill(64), sheet)])
    return max(stamp.id for stamp in rig.tasks.stamps())


def opened(rig, screen_of, rows):
    task = add(rig, sheet_of(rows))
    rig.start()
    screen = screen_of(rig.server)
    screen.open_link(rig.project, task)
    screen.wait_for_advice()
    return screen, task


def boxes(*ranges):
    return sorted(map(Box.from_a1, ranges))


def labelling_of(rig, task):
    (record,) = rig.tasks.records([task])
    return Labelling.of(record, open_task(record.data), rig.role_set)


def by_cell(sheet, roles, role_set):
    names = [*role_set.names, ""]
    return {(row, column): names[role] for row, column, role in zip(sheet.rows, sheet.columns, roles, strict=True)}


def saved_roles(rig, task):
    labelling = labelling_of(rig, task)
    return by_cell(in_place(labelling.task), labelling.roles, rig.role_set)


def painted(roles, *strokes):
    """`roles` after each pair of a range and a role."""
    for cells, role in strokes:
        top, left, bottom, right = Box.from_a1(cells) if isinstance(cells, str) else cells
        roles = roles | {(row, column): role for row, column in roles if top <= row < bottom and left <= column < right}
    return roles
