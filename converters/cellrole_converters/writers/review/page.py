"""Writing the review page and its data.

A browser lets a page on file:// load scripts but not JSON, so each data file calls functions of `page.js`. The index
is read at once, and a part with excerpts only when one of its sheets comes into view. The cells' text is read
at the first search.
"""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import TextIO

from cellrole_converters.writers.parts import About
from cellrole_converters.writers.review.excerpt import Excerpt, cut, to_json
from cellrole_converters.writers.tints import role_tints

PAGE, DATA_FOLDER = "review.html", "review"
INDEX_FILE = f"{DATA_FOLDER}/index.js"
LINKS_FILE, _TEXT_FILE = f"{DATA_FOLDER}/links.js", f"{DATA_FOLDER}/text.js"
PART_BYTES = 200_000


class ReviewPage:
    """A review page that is being written. All goes straight to its files, so only counts are kept in memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sheets = self._part = 0
        (folder / DATA_FOLDER).mkdir(exist_ok=True)
        (folder / PAGE).write_bytes(_html().encode())
        self._index = (folder / INDEX_FILE).open("w", encoding="ascii")
        self._text = (folder / _TEXT_FILE).open("w", encoding="ascii")
        self._excerpts = self._open_part()
        write_links(folder, ".", {})

    def close(self) -> None:
        """Close the data files, which completes the page."""
        with self._index, self._text:
            self._excerpts.close()

    def add_sheet(self, file: str, name: str, warnings: list[str], leftovers: int, excerpt: Excerpt) -> int:
        """Add a sheet, and give its number for `add_table`."""
        if not self._sheets:
            self._index.write(_call("setRoles", excerpt.role_set.names, role_tints(excerpt.role_set)))
        if self._excerpts.tell() > PART_BYTES:
            self._excerpts.close()
            self._part += 1
            self._excerpts = self._open_part()
        self._excerpts.write(f"setExcerpt({self._sheets},{excerpt.json});\n")
        self._index.write(_call("addSheet", file, name, warnings, leftovers, self._part))
        self._text.write(_call("setText", self._sheets, excerpt.text))
        self._sheets += 1
        return self._sheets - 1

    def add_table(self, sheet: int, path: str, database_table: str, about: About, doubted: bool) -> None:
        """Add a table to its sheet, with where it was stored. A sheet's tables must come in their order."""
        heading = sheet, path, database_table, about.range, cut(about.title)
        self._index.write(_call("addTable", *heading, about.confidence, doubted, about.warnings))

    def add_data_set(self, path: str, database_table: str, table_count: int, excerpt: object) -> None:
        """Add a data set, with where it was stored and its first rows."""
        self._index.write(_call("addDataSet", path, database_table, table_count, excerpt))

    def set_faults(self, faults: object) -> None:
        """Say what is missing from the data sets, or does not add up."""
        self._index.write(_call("setFaults", faults))

    def _open_part(self) -> TextIO:
        return (self._folder / DATA_FOLDER / f"{self._part}.js").open("w", encoding="ascii")


def write_links(folder: Path, extraction: str, tasks: Mapping[tuple[str, str], str]) -> None:
    """Tell the page how sheets are fixed: by the link to a task, for each file and sheet that has one, or with `up`.

    `extraction` is the way from this folder to the one that `up --from` takes.
    """
    (folder / DATA_FOLDER).mkdir(exist_ok=True)
    links = [(*place, url) for place, url in tasks.items()]
    (folder / LINKS_FILE).write_text(_call("setLinks", extraction, links), encoding="ascii")


def _call(function: str, *arguments: object) -> str:
    return f"{function}({to_json(arguments)[1:-1]});\n"


def _html() -> str:
    """Put the page together. It is the same for every run, and holds nothing of the user's."""
    html, style, script = (Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return Template(html).substitute(style=style, script=script, script_hash=digest, index=INDEX_FILE, links=LINKS_FILE)
