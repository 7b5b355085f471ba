"""A status in words: as sections that both the terminal and the HTML report show."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from cellrole_backend.learning.stopping import percent
from cellrole_backend.studio.oversight.status import Activity, Finding, SheetLink, Status
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.wording import place_name

_BARS = "▁▂▃▄▅▆▇█"
_SHOWN_IN_A_TERMINAL = 10
_NEXT_TASKS_SHOWN = 5
_SPARKLINE_SHEETS = 60
_TALLEST_DEVIATION = 0.1  # which fills a bar of the sparkline


class Link(NamedTuple):
    """A cell of a section that leads to a page."""

    url: str
    text: str


class Section(NamedTuple):
    """A table with its heading."""

    heading: str
    columns: tuple[str, ...]
    rows: list[list[str | Link]]


def summary(status: Status) -> Iterator[str]:
    """Give the sentences that follow the banner: problems first, then options and estimates."""
    yield from status.problems
    if flags := Recipe.of(status.options, given=()).flags:
        yield f"Options: {flags}"
    if status.skipped:
        yield f"Skipped sheets: {status.skipped:,}."
    if estimate := status.estimate:
        share = percent(estimate.accuracy)
        claim = f"Of the unlabelled sheets, about {share} should have every table right"
        if status.options["preset"] == "paper":
            claim = f"On the unlabelled sheets, about {share} of cells should get the right role"
        yield f"{claim}, and very likely {percent(estimate.low)} or more. Spot checks behind this: {estimate.sheets}."
    if agreement := status.agreement:
        yield f"Annotators agree on {percent(agreement.cells)} of cells (sheets labelled twice: {agreement.sheets})."
    if status.doubted or status.missed_roles or status.hasty:
        yield 'If a listed sheet is right, press "Checked and right" on it, or run: cellrole status --checked TASK'


def dateline(status: Status) -> str:
    """Say when the status was read."""
    return f"As of {_moment(status.made_at)}"


def sections(status: Status) -> Iterator[Section]:
    """Give the report's tables, without those that would be empty."""
    roles: list[list[str | Link]] = [[each.role, percent(each.accuracy), str(each.sheets)] for each in status.roles]
    skips = Counter(each.annotator for each in status.activity if each.action == "skipped")
    annotators: list[list[str | Link]] = [
        [
            each.name,
            str(each.sheets),
            str(skips.pop(each.name, 0)),
            f"{each.corrections:.1f}",
            "" if each.minutes is None else f"{each.minutes:.1f} minutes",
        ]
        for each in status.annotators
    ]
    annotators += [[name, "0", str(count), "", ""] for name, count in sorted(skips.items())]
    findings = ("Sheet", "Cells", "Why", "By", "Link")
    found = (
        Section("Labels to recheck, the most doubtful first", findings, list(map(_finding, status.doubted))),
        Section("Sheets that probably hold a new role", findings, list(map(_finding, status.missed_roles))),
        Section("Accepted too fast to have been checked", findings, list(map(_finding, status.hasty))),
        Section("Annotators", ("Name", "Labelled", "Skipped", "Corrections a sheet", "Time a sheet"), annotators),
        Section("How often each role was right", ("Role", "Cells right", "Sheets"), roles),
        Section("Who did what", ("Sheet", "What", "By", "When", "Link"), list(map(_activity, status.activity))),
    )
    return (section for section in found if section.rows)


def as_text(status: Status) -> str:
    """Write the status for a terminal, with long tables cut short."""
    lines = [f"{status.title}: {status.url}", dateline(status), status.banner, *summary(status)]
    if status.queue:
        lines.append(f"Next tasks (round {status.round}): {', '.join(map(str, status.queue[:_NEXT_TASKS_SHOWN]))}")
    if recent := status.curve[-_SPARKLINE_SHEETS:]:
        lines += ["", f"Over the last {len(recent)} sheets"]
        measure = "cells right" if status.options["preset"] == "paper" else "sheets right"
        lines.append(f"  {measure:18}" + _sparkline([point.accuracy for point in recent], 1))
        lines.append("  still changing    " + _sparkline([point.deviation for point in recent], _TALLEST_DEVIATION))
    for heading, columns, rows in sections(status):
        cells = [list(columns), *([_plain(cell) for cell in row] for row in rows[:_SHOWN_IN_A_TERMINAL])]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines += ["", heading, *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)]
        if len(rows) > _SHOWN_IN_A_TERMINAL:
            lines.append(f"  and {len(rows) - _SHOWN_IN_A_TERMINAL:,} more, which --html and --json list")
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _finding(finding: Finding) -> list[str | Link]:
    return _row(finding, finding.cells or "all", finding.why, ", ".join(finding.annotators) or "an import")


def _activity(activity: Activity) -> list[str | Link]:
    whose = f"{activity.of}'s" if activity.of else "imported"
    change = f" {whose} labels{f' at {activity.cells}' if activity.cells else ''}" * (activity.action == "changed")
    return _row(activity, activity.action + change, activity.annotator, _moment(activity.at))


def _row(sheet: SheetLink, *cells: str) -> list[str | Link]:
    return [place_name(sheet.file, sheet.sheet), *cells, Link(sheet.url, f"task {sheet.task}")]


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _plain(cell: str | Link) -> str:
    return cell.url if isinstance(cell, Link) else cell


def _sparkline(values: list[float | None], top: float) -> str:
    return "".join(" " if value is None else _BARS[round(min(value / top, 1) * (len(_BARS) - 1))] for value in values)
