"""Runs every code block of the README and the manual, and the docstrings' examples, as they are written."""

import json
import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from pkgutil import resolve_name

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from openpyxl import load_workbook

import cellrole
from tests.api.reports import PRICES, RETURNS, TOWNS, UNITS, VISITORS, YEARS, write_examples
from tests.harness.needs import need
from tests.harness.processes import free_port
from tests.manual import not_run
from tests.manual.files import write_files_for
from tests.manual.pages import PAGES, ROOT, blocks_of
from tests.manual.running import commands_in, run_examples, run_page, run_shell

pytestmark = pytest.mark.filterwarnings("ignore:.*taken to be Units", "ignore:.*found in sys.modules")
RECIPES = ROOT / "docs/recipes.md"
# Programs that follow the manual of an earlier release import these, whatever today's manual shows.
RELEASED_NAMES = [
    "cellrole_backend.experiments.paper.plan.Recipe",
    "cellrole_backend.experiments.paper.preparation.prepare",
    "cellrole_backend.experiments.paper.runs.learning_curve",
    "cellrole_converters.corpus.load_corpus",
    "cellrole_converters.defusing.undefuse",
    "cellrole_converters.features.koci.koci_features",
]


@pytest.fixture(scope="module")
def follow(tmp_path_factory):
    """Run a page, once, in a folder of its own. Give that folder and the variables that its programs have left."""
    matplotlib.use("agg")
    done = {}

    def once(page):
        if page not in done:
            write_files_for(page, folder := tmp_path_factory.mktemp(page.stem))
            with chdir(folder):
                done[page] = folder, run_page(page)
        return done[page]

    return once


@pytest.fixture
def recipes(follow, monkeypatch):
    folder, left = follow(RECIPES)
    monkeypatch.chdir(folder)
    return left


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks_of(page))], ids=lambda page: page.name)
def test_a_page_can_be_followed(follow, page):
    follow(page)


@pytest.mark.parametrize(
    "block",
    [
        "```python\nfrom cellrole import Gone\n```",
        "```pycon\n>>> 1 + 1\n3\n```",
        "```sh\nfalse\ntrue\n```",
        "    no-such-command",
        "```console\n$ echo one\ntwo\n```",
        "```sh\ncellrole up --no-such-option\n```",
        "```sh\npython -m benchmarks.tables CORPORA/office --no-such-option\n```",
        "```sh\nmake test no-such-target\n```",
        "```sh\nuv pip compile --no-such-option\n```",
        "```sh\ndocker compose exec backend cellrole status && docker compose cp nowhere:/data .\n```",
        "```ruby\nputs 1\n```",
    ],
)
def test_a_wrong_block_is_found(tmp_path, block):
    (page := tmp_path / "page.md").write_text(block)
    with chdir(tmp_path), pytest.raises((Exception, SystemExit), match="in the block at page"):
        run_page(page)


def test_all_that_is_listed_as_not_run_is_still_in_the_manual():
    codes = [block.code for page in PAGES for block in blocks_of(page)]
    assert {not_run.exemption_of(line) for code in codes for line in commands_in(code)} >= set(not_run.COMMANDS)
    assert [sum(text in code for code in codes) for text in not_run.BLOCKS] == [1] * len(not_run.BLOCKS)


def test_nginx_takes_the_settings_that_are_shown(tmp_path):
    nginx = need(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    (shown,) = (block.code for page in PAGES for block in blocks_of(page) if block.language == "nginx")
    folders = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    server = f"server {{ listen 127.0.0.1:{free_port()}; {shown} }}"
    (tmp_path / "nginx.conf").write_text(f"pid nginx.pid; events {{}} http {{ access_log off; {folders} {server} }}")
    subprocess.run([nginx, "-t", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], check=True)


@pytest.mark.parametrize("name", RELEASED_NAMES)
def test_a_name_that_a_released_manual_shows_is_there(name):
    assert callable(resolve_name(name))


def test_a_folder_into_duckdb(recipes):
    left = recipes["A folder into DuckDB"]
    sold = map(sum, zip(*UNITS.values(), strict=True))
    assert left["revenue"] == sorted((town, n * price) for town, n, price in zip(TOWNS, sold, PRICES, strict=True))
    assert set(left["sources"].title) == {"Visitors by region", *(f"Sales in {month} 2026" for month in UNITS)}


def test_monthly_reports_into_one_table(recipes):
    units = recipes["Monthly reports into one table"]["units"]
    expected = {f"2026-0{at}": dict(zip(TOWNS, sold, strict=True)) for at, sold in enumerate(UNITS.values(), 1)}
    assert units.to_dict() == expected
    returns = pd.read_parquet("sales.parquet").dropna(subset="Returns")
    assert (tuple(returns.Returns), set(returns.source_period)) == (RETURNS, {"2026-03"})


def test_a_cross_table_into_a_plot(recipes):
    left = recipes["A cross-table into a plot"]
    plt.close(left["figure"])
    lines = {
        line.get_label(): (tuple(map(int, line.get_xdata())), tuple(line.get_ydata())) for line in left["axes"].lines
    }
    assert lines == {region: (YEARS, counts) for region, counts in VISITORS.items()}
    assert left["axes"].get_title() == "Visitors by region"
    assert Path("visitors.png").read_bytes().startswith(b"\x89PNG")


def test_chunks_for_a_search_index(recipes):
    left = recipes["Chunks for a search index"]
    ((file, cells, text),) = left["hits"]
    assert (file, cells) == ("february.xlsx", "A6:C7")
    for expected in ("# Sales in February 2026", "| Town | Units | Revenue |", "| Pisa | 22 | 214.5 |", "shop records"):
        assert expected in text
    assert len({chunk["id"] for chunk in left["chunks"]}) == len(left["chunks"]) == 11

    run_shell(re.search("`(cellrole extract .*? jsonl.*?)`", RECIPES.read_text("utf-8"))[1])
    lines = [line for path in Path("chunks").rglob("*.jsonl") for line in path.read_text("utf-8").splitlines()]
    of_reports = [chunk["text"] for chunk in left["chunks"] if chunk["file"] != "visitors.xlsx"]
    assert sorted(json.loads(line)["text"] for line in lines) == sorted(of_reports)


def test_an_upload_into_a_dataframe(recipes):
    read_upload, path = recipes["An upload into a DataFrame"]["read_upload"], Path("reports/march.xlsx")
    assert tuple(read_upload("upload", path.read_bytes()).units_sold) == UNITS["March"]
    book = load_workbook(path)
    book.active["B8"] = 131
    book.save(path := Path("upload.xlsx"))
    with pytest.raises(ValueError, match="needs to be checked"):
        read_upload("upload", path.read_bytes())


def test_each_public_function_has_an_example_that_holds(tmp_path, monkeypatch):
    write_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    functions = [getattr(cellrole, name) for name in cellrole.__all__ if name != "CellroleError"]
    methods = [each for name, each in vars(cellrole.Table).items() if callable(each) and not name.startswith("_")]
    for documented in (cellrole, *functions, *methods):
        run_examples(documented.__doc__, documented.__name__, {"cellrole": cellrole})
