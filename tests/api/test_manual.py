"""Runs the code of the recipes, of the page on Python and of the docstrings, as it is written there."""

import doctest
import json
import re
import shlex
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

import cellrole
from cellrole_backend.cli.main import app
from tests.api.reports import PRICES, RETURNS, TOWNS, UNITS, VISITORS, YEARS

pytestmark = [pytest.mark.usefixtures("examples"), pytest.mark.filterwarnings("ignore:.*taken to be Units")]
DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RECIPES = dict(section.split("\n", 1) for section in (DOCS / "recipes.md").read_text("utf-8").split("\n## ")[1:])


def run_command(line):
    program, *arguments = shlex.split(line)
    result = CliRunner().invoke(app, arguments)
    assert (program, result.exit_code) == ("cellrole", 0), result.output


def run_recipe(title):
    """Give the variables that it leaves."""
    variables = {}
    for language, code in BLOCK.findall(RECIPES[title]):
        if language == "sh":
            run_command(code)
        else:
            exec(code, variables)
    return variables


def test_a_folder_into_duckdb():
    left = run_recipe("A folder into DuckDB")
    sold = map(sum, zip(*UNITS.values(), strict=True))
    assert left["revenue"] == sorted((town, n * price) for town, n, price in zip(TOWNS, sold, PRICES, strict=True))
    assert set(left["sources"].title) == {"Visitors by region", *(f"Sales in {month} 2026" for month in UNITS)}


def test_monthly_reports_into_one_table():
    units = run_recipe("Monthly reports into one table")["units"]
    expected = {f"2026-0{at}": dict(zip(TOWNS, sold, strict=True)) for at, sold in enumerate(UNITS.values(), 1)}
    assert units.to_dict() == expected
    returns = pd.read_parquet("sales.parquet").dropna(subset="Returns")
    assert (tuple(returns.Returns), set(returns.source_period)) == (RETURNS, {"2026-03"})


def test_a_cross_table_into_a_plot():
    matplotlib.use("agg")
    left = run_recipe("A cross-table into a plot")
    plt.close(left["figure"])
    lines = {
        line.get_label(): (tuple(map(int, line.get_xdata())), tuple(line.get_ydata())) for line in left["axes"].lines
    }
    assert lines == {region: (YEARS, counts) for region, counts in VISITORS.items()}
    assert left["axes"].get_title() == "Visitors by region"
    assert Path("visitors.png").read_bytes().startswith(b"\x89PNG")


def test_chunks_for_a_search_index():
    left = run_recipe(title := "Chunks for a search index")
    ((file, cells, text),) = left["hits"]
    assert (file, cells) == ("february.xlsx", "A6:C7")
    for expected in ("# Sales in February 2026", "| Town | Units | Revenue |", "| Pisa | 22 | 214.5 |", "shop records"):
        assert expected in text
    assert len({chunk["id"] for chunk in left["chunks"]}) == len(left["chunks"]) == 11

    run_command(re.search("`(cellrole extract .*?)`", RECIPES[title])[1])
    lines = [line for path in Path("chunks").rglob("*.jsonl") for line in path.read_text("utf-8").splitlines()]
    of_reports = [chunk["text"] for chunk in left["chunks"] if chunk["file"] != "visitors.xlsx"]
    assert sorted(json.loads(line)["text"] for line in lines) == sorted(of_reports)


def test_an_upload_into_a_dataframe():
    read_upload, path = run_recipe("An upload into a DataFrame")["read_upload"], Path("reports/march.xlsx")
    assert tuple(read_upload("upload", path.read_bytes()).units_sold) == UNITS["March"]
    book = load_workbook(path)
    book.active["B8"] = 131
    book.save(path)
    with pytest.raises(ValueError, match="needs to be checked"):
        read_upload("upload", path.read_bytes())


def check_examples(text, name):
    examples = doctest.DocTestParser().get_doctest(text, {"cellrole": cellrole}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (failed, attempted > 0) == (0, True), name


def test_the_page_on_python_shows_what_its_code_gives():
    blocks = BLOCK.findall((DOCS / "python.md").read_text("utf-8"))
    check_examples("\n".join(code for _, code in blocks), "python.md")


def test_each_public_function_has_an_example_that_holds():
    functions = [getattr(cellrole, name) for name in cellrole.__all__ if name != "CellroleError"]
    methods = [each for name, each in vars(cellrole.Table).items() if callable(each) and not name.startswith("_")]
    for documented in (cellrole, *functions, *methods):
        check_examples(documented.__doc__, documented.__name__)
