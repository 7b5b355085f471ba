"""A status in words: as sections that both the terminal and the HTML report show."""

from collections.abc import Iterator
from typing import NamedTuple

from cellrole_backend.studio.oversight.estimate import LEVEL
from cellrole_backend.studio.oversight.status import Finding, Status

_BARS = "▁▂▃▄▅▆▇█"
_SHOWN_IN_A_TERMINAL = 10


class Link(NamedTuple):
    url: str
    text: str


class Section(NamedTuple):
    heading: str
    rows: list[list[str | Link]]


def summary(status: Status) -> Iterator[str]:
    yield from status.problems
    if status.skipped:
        yield f"Skipped sheets: {status.skipped:,}."
    if estimate := status.estimate:
        yield (
            f"On the unlabelled sheets the model is about {estimate.accuracy:.0%} right ({LEVEL:.0%} interval: "
            f"{estimate.low:.0%} to {estimate.high:.0%}; sheets drawn at random so far: {estimate.sheets})."
        )
    if agreement := status.agreement:
        kappa = "" if agreement.kappa is None else f", kappa {agreement.kappa:.2f}"
        yield f"Annotators agree on {agreement.cells:.1%} of cells{kappa} (sheets labelled twice: {agreement.sheets})."


def sections(status: Status) -> Iterator[Section]:
    roles: list[list[str | Link]] = [
        [each.role, f"{each.accuracy:.0%} right", f"sheets: {each.sheets}"] for each in status.roles
    ]
    annotators: list[list[str | Link]] = [
        [
            each.name,
            f"sheets: {each.sheets}",
            f"{each.corrections:.1f} corrections a sheet",
            "" if each.minutes is None else f"{each.minutes:.1f} minutes a sheet",
        ]
        for each in status.annotators
    ]
    found = (
        Section("Pre-labels, before the sheet was labelled", roles),
        Section("Annotators", annotators),
        Section("Accepted implausibly fast", [_finding(each) for each in status.hasty]),
        Section("Labelled sheets that the model most doubts", [_finding(each) for each in status.doubted]),
    )
    return (section for section in found if section.rows)


def as_text(status: Status) -> str:
    lines = [f"{status.title}: {status.url}", status.banner, *summary(status)]
    if status.queue:
        lines.append(f"Next tasks (round {status.round}): {', '.join(map(str, status.queue[:5]))}")
    if recent := status.curve[-60:]:
        lines += ["", f"Over the last {len(recent)} ranked sheets"]
        lines.append("  accuracy   " + _sparkline([point.accuracy for point in recent], 1))
        lines.append("  deviation  " + _sparkline([point.deviation for point in recent], 0.1))
    for heading, rows in sections(status):
        cells = [[_plain(cell) for cell in row] for row in rows[:_SHOWN_IN_A_TERMINAL]]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines += ["", heading, *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)]
        if len(rows) > len(cells):
            lines.append(f"  and {len(rows) - len(cells):,} more, which --html and --json list")
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _finding(finding: Finding) -> list[str | Link]:
    name = " / ".join(filter(None, (finding.file, finding.sheet)))
    return [name, finding.why, Link(finding.url, f"task {finding.task}")]


def _plain(cell: str | Link) -> str:
    return cell.url if isinstance(cell, Link) else cell


def _sparkline(values: list[float | None], top: float) -> str:
    return "".join(" " if value is None else _BARS[round(min(value / top, 1) * (len(_BARS) - 1))] for value in values)
