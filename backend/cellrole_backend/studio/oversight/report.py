"""A status as one HTML file that loads nothing."""

from html import escape
from io import StringIO

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cellrole_backend.studio.oversight.status import Point, Status
from cellrole_backend.studio.oversight.wording import Link, sections, summary

_STYLE = """
body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em;color:#0f172a}
.banner{background:#fef3c7;padding:.5em .8em;font-weight:600}.banner.stop{background:#dcfce7}
h2{font-size:17px;margin:1.6em 0 .3em}svg{width:100%;height:auto}
table{border-collapse:collapse}td{padding:.2em 1.5em .2em 0;border-top:1px solid #e2e8f0}
"""
_PANELS = {
    "Learning: accuracy of pre-labels": {"sheet_accuracy": "each sheet", "accuracy": "selected accuracy"},
    "Stopping": {"deviation": "standard deviation", "uncertainty": "uncertainty"},
    "Corrections a sheet": {"corrections": ""},
    "Minutes a sheet": {"minutes": ""},
}


def as_html(status: Status) -> str:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{escape(status.title)}</title><style>{_STYLE}</style>",
        f"<h1>{_cell(Link(status.url, status.title))}</h1>",
        f'<p class="banner{" stop" * status.stop}">{escape(status.banner)}</p>',
        *(f"<p>{escape(line)}</p>" for line in summary(status)),
        _curves(status.curve) if status.curve else "",
    ]
    for heading, rows in sections(status):
        body = "".join("<tr>" + "".join(f"<td>{_cell(cell)}</td>" for cell in row) + "</tr>" for row in rows)
        parts.append(f"<h2>{heading}</h2><table>{body}</table>")
    return "\n".join(parts) + "\n</html>\n"


def _cell(cell: str | Link) -> str:
    return f'<a href="{escape(cell.url)}">{escape(cell.text)}</a>' if isinstance(cell, Link) else escape(cell)


def _curves(curve: list[Point]) -> str:
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    sheets = range(1, len(curve) + 1)
    for axes, (title, series) in zip(figure.subplots(2, 2, sharex=True).flat, _PANELS.items(), strict=True):
        for field, label in series.items():
            is_noisy = field in ("sheet_accuracy", "corrections", "minutes")
            axes.plot(sheets, [getattr(point, field) for point in curve], "." if is_noisy else "-", label=label)
        stopped, height = [point.stop for point in curve], axes.get_xaxis_transform()
        axes.fill_between(sheets, 0, 1, where=stopped, transform=height, color="#dcfce7", label="stop signal")
        axes.set_title(title, loc="left", fontsize=11)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        if len(series) > 1:
            axes.legend(fontsize=9, frameon=False)
    figure.supxlabel("ranked sheets labelled", fontsize=10)
    svg = StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]
