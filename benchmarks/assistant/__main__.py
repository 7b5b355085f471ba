"""Score `table_right` against the share of the sheets that an assistant is asked about.

    python -m benchmarks.assistant CORPORA/forum CORPORA/deco --models FOLDS
    python -m benchmarks.assistant CORPORA/elections --models FOLDS --sample 30

Each fold is one collection, read by a starter that has not seen it. A sample is one collection, read by the starter
without fold 0. The answers in answers.jsonl are replayed by a server on loopback. A strong language model gave them to
Cellrole's own prompts, and saw no labels. With --ask, the server in OPENAI_BASE_URL is asked instead.
"""

import json
import logging
import os
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.folds import held_out, parser_for
from benchmarks.scoring import score_tables
from cellrole_backend.assistant.answers import SourceSheets
from cellrole_backend.assistant.client import Client
from cellrole_backend.assistant.sheet_text import sheet_text
from cellrole_backend.learning.model import Model
from cellrole_backend.reader import Reader
from cellrole_converters.corpus import LabelledSheet, files_of, load_corpus
from cellrole_converters.findings import Code
from cellrole_converters.sources import find_sources
from tests.harness.assistant import Response, assistant_server

ANSWERS = Path(__file__).with_name("answers.jsonl")
SHARES = (0, 0.1, 0.2, 0.3, 0.4, 1)
KINDS = {"agreed": Code.ASSISTED, "disputed": Code.ASSISTANT_DISAGREES}


def replayed(corpus: str, sheets: Sequence[LabelledSheet]) -> Callable[[str], str | Response]:
    rows = map(json.loads, ANSWERS.read_text("utf-8").splitlines())
    given = {(row["file"], row["sheet"]): row["answer"] for row in rows if row["corpus"] == corpus}
    by_text = {sheet_text(each.sheet).text: given.get((each.file, each.sheet.name)) for each in sheets}
    return lambda text: by_text[text] or Response({}, 400)


def careless(sheets: Sequence[LabelledSheet]) -> Callable[[str], str]:
    """Answer in good form, but take every sheet for one table whose first row is its header."""
    boxes = {sheet_text(each.sheet).text: each.sheet.box_around(np.arange(len(each.sheet))) for each in sheets}
    return lambda text: "{0},table\n{0},data\n{1},header".format(
        (box := boxes[text]).a1, box._replace(bottom=box.top + 1).a1
    )


def run(folder: Path, model: Model, sheets: Sequence[LabelledSheet], name: str) -> Iterator[Counter[str]]:
    """Give the counts after each of SHARES. Each run goes on from the answers that the last one saved."""
    sources, cost = SourceSheets(find_sources([files_of(folder)]), None), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for share in SHARES:
            client = Client(name, int(share * len(sheets)) - cost["asked"])
            reader = Reader(model).assisted(
                client,
                Path(scratch, "answers.csv"),
                sources,
                lambda work: (work(each.file, each.sha256, each.sheet) for each in sheets),
            )
            cost.update(asked=client.calls)
            counts = Counter(
                cost, sheets=len(sheets), unused=sum(bool(a.fault) for a in reader.second.answers.values())
            )
            for each in sheets:
                structure = reader.read(each.file, each.sha256, each.sheet)
                counts.update(true=len(each.sheet.shrunk(each.labels.boxes)), taught=bool(structure.taught_by))
                for table, scored in zip(structure.tables, score_tables(each, structure), strict=True):
                    codes = {finding.code for finding in table.findings}
                    for kind in ("found", *(kind for kind, code in KINDS.items() if code in codes)):
                        counts.update({kind: 1, f"{kind} right": scored.is_right})
            yield counts


def report(name: str, curve: Sequence[Counter[str]]) -> None:
    points = (
        f"{each['asked'] / each['sheets']:.0%}={2 * each['found right'] / (each['true'] + each['found']):.3f}"
        for each in curve
    )
    last = curve[-1]
    kinds = (f"{kind}_right={last[f'{kind} right']}/{last[kind]}" for kind in KINDS)
    totals = (f"{key}={last[key]}" for key in ("sheets", "asked", "unused", "taught"))
    print(f"{name}: table_right", *points, *totals, *kinds, flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, metavar="N", help="draw so many sheets at random")
    parser.add_argument("--folds", nargs="+", type=int, help="use only these")
    parser.add_argument("--ask", metavar="MODEL", help="ask this language model, and replay nothing")
    parser.add_argument("--careless", action="store_true", help="answer that each sheet is one plain table")
    options = parser.parse_args(arguments)
    logging.disable()
    for folder in options.corpora:
        corpus, collections = (
            sorted(load_corpus(folder), key=lambda each: (each.file, each.sheet.name)),
            defaultdict(list),
        )
        if options.sample:
            collections[0] = random.Random(0).sample(corpus, options.sample)
        for fold, _, each in () if options.sample else held_out(corpus, options.models):
            collections[fold].append(each)
        curves = []
        for fold in sorted(options.folds or collections):
            with ExitStack() as servers:
                if not options.ask:
                    answer = careless(corpus) if options.careless else replayed(folder.name, collections[fold])
                    os.environ.update(servers.enter_context(assistant_server(answer)).environment)
                curves.append(list(run(folder, options.models[fold], collections[fold], options.ask or "replayed")))
            report(f"{folder.name}, fold {fold}", curves[-1])
        if len(curves) > 1:
            report(f"{folder.name}, all", [sum(counts, Counter()) for counts in zip(*curves, strict=True)])


if __name__ == "__main__":
    main()
