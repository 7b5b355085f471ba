"""A status as one HTML file that loads nothing."""

from html import escape
from io import StringIO

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cellrole_backend.studio.oversight.status import Status, StatusPoint
from cellrole_backend.studio.oversight.wording import Link, dateline, sections, summary

_STYLE = """
body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em;color:#0f172a}
.banner{background:#fef3c7;padding:.5em .8em;font-weight:600}.banner.stop{background:#dcfce7}
h2{font-size:17px;margin:1.6em 0 .3em}svg{width:100%;height:auto}
h1{margin-bottom:0}.date{margin-top:0}.date,th{color:#475569}table{border-collapse:collapse}
td,th{padding:.2em 1.5em .2em 0;text-align:left}td{border-top:1px solid #e2e8f0}td a{white-space:nowrap}
"""
_OF_TABLES = {"How much came right": {"sheet_accuracy": "tables of each sheet", "accuracy": "sheets, of the last ten"}}
_OF_CELLS = {"Share of the cells that were right": {"sheet_accuracy": "by class", "accuracy": "as the paper counts"}}
_PANELS = {
    "Is the model still changing?": {"deviation": "swing in that share", "uncertainty": "its doubt of the next sheet"},
    "Corrections a sheet": {"corrections": ""},
    "Minutes a sheet": {"minutes": ""},
}


def as_html(status: Status) -> str:
    """Write the whole page, with its curves."""
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{escape(status.title)}</title><style>{_STYLE}</style>",
        f"<h1>{_cell(Link(status.url, status.title))}</h1>",
        f'<p class="date">{dateline(status)}</p>',
        f'<p class="banner{" stop" * status.done}">{escape(status.banner)}</p>',
        *(f"<p>{escape(line)}</p>" for line in summary(status)),
        _curves(status.curve, _OF_CELLS if status.options["preset"] == "paper" else _OF_TABLES) if status.curve else "",
    ]
    for heading, columns, rows in sections(status):
        names = "".join(f"<th>{name}</th>" for name in columns)
        body = "".join("<tr>" + "".join(f"<td>{_cell(cell)}</td>" for cell in row) + "</tr>" for row in rows)
        parts.append(f"<h2>{heading}</h2><table><tr>{names}</tr>{body}</table>")
    return "\n".join(parts) + "\n</html>\n"


def _cell(cell: str | Link) -> str:
    return f'<a href="{escape(cell.url)}">{escape(cell.text)}</a>' if isinstance(cell, Link) else escape(cell)


def _curves(curve: list[StatusPoint], first_panel: dict[str, dict[str, str]]) -> str:
    panels = first_panel | _PANELS
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    sheets = range(1, len(curve) + 1)
    for axes, (title, series) in zip(figure.subplots(2, 2, sharex=True).flat, panels.items(), strict=True):
        for field, label in series.items():
            is_noisy = field in ("sheet_accuracy", "corrections", "minutes")
            values = [getattr(point, field) for point in curve]
            is_drawn = any(value is not None for value in values)
            axes.plot(sheets, values, "." if is_noisy else "-", label=label * is_drawn, clip_on=False)
        stopped, height = [point.stop for point in curve], axes.get_xaxis_transform()
        axes.fill_between(
            sheets, 0, 1, where=stopped, transform=height, color="#dcfce7", label="stopped learning" * any(stopped)
        )
        axes.set_title(title, loc="left", fontsize=11)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        if len(series) > 1:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        if len(series) > 1 and axes.get_legend_handles_labels()[1]:
            axes.legend(fontsize=9, frameon=False)
    figure.supxlabel("Sheets labelled, without the spot checks", fontsize=10)
    svg = StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]
