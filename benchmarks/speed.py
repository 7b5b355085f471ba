"""Time each feature through each interface, beside its baseline in the same run. Prints a Markdown table.

python -m benchmarks.speed CORPORA/deco CORPORA/saus CORPORA/fuste --docling DOCLING_ENV/bin/python
python -m benchmarks.speed CORPORA/statsheets --parts docling --docling DOCLING_ENV/bin/python --every 5 --repeats 1
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import commands, large_csv, learning, loop, pictures, scaling, shapes
from benchmarks.timing.pools import label_studio
from benchmarks.timing.rows import HEAD, Row
from cellrole_converters.corpus import load_corpus
from cellrole_converters.sources import find_sources

PARTS = ("docling", "csv", "shapes", "scaling", "commands", "learning", "loop", "pictures")


def measure(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    """Yield the rows of the chosen parts."""
    if "docling" in options.parts and options.docling:
        workbooks = [source.path for source in find_sources(options.corpora) if source.path.suffix == ".xlsx"]
        chosen = workbooks[:: options.every]
        name = " and ".join(folder.name for folder in options.corpora if any(folder.rglob("*.xlsx")))
        yield from commands.against_docling(name, chosen, options.docling, scratch, options.repeats)
    if "csv" in options.parts:
        yield from large_csv.against_pandas(options.megabytes, scratch)
    if "shapes" in options.parts:
        yield from shapes.against_a_plain_table(scratch)
    if "scaling" in options.parts:
        yield from scaling.at_ten_times(scratch)
    if "commands" in options.parts:
        yield from commands.start_up()
        yield from commands.at_ten_times(scratch)
        with label_studio(scratch, on_postgresql=False) as server:
            yield from loop.project_commands(server, scratch)
    if set(options.parts).isdisjoint(("learning", "loop", "pictures")):
        return
    sheets = [sheet for folder in options.corpora for sheet in load_corpus(folder)]
    if "learning" in options.parts:
        yield from learning.rounds(sheets)
        yield from learning.simulate(options.corpora, options.seeds, scratch)
    if "loop" in options.parts:
        with label_studio(scratch, on_postgresql=True) as server:
            yield from loop.live_loop(server, sheets, scratch)
            yield from loop.cold_start(server, sheets, scratch)
    if "pictures" in options.parts:
        with label_studio(scratch, on_postgresql=False) as server:
            yield from pictures.largest_sheets(server, sheets, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--docling", type=Path, help="a Python that has docling-slim[format-xlsx]")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, default=10, help="for `simulate`")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="for `docling`: take every Nth workbook")
    parser.add_argument("--repeats", type=int, default=2, help="for `docling`: the quickest of these runs counts")
    parser.add_argument("--megabytes", type=float, default=100, help="for `csv`: the size of the file")
    with TemporaryDirectory() as folder:
        arguments = parser.parse_args()
        print(HEAD)
        for row in measure(arguments, Path(folder)):
            print(row, flush=True)
