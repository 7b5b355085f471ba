import json

import pytest

from cellrole_converters.tasks.task import open_task
from tests.harness.processes import cellrole


@pytest.fixture
def prices(tmp_path):
    (tmp_path / "prices.csv").write_bytes("Item,Price\r\nTea,£5\r\nScone,£3\r\nJam,£2\r\n".encode("cp1252"))
    return tmp_path / "prices.csv"


def test_a_guess_is_said_on_the_terminal(prices):
    assert "prices.csv: the encoding was guessed as" in cellrole("predict", prices).stderr


def test_a_given_encoding_reaches_the_task(prices):
    result = cellrole("convert", prices, "--encoding", "cp1252")
    (task,) = json.loads(result.stdout)
    assert "£5" in open_task(task["data"]).sheet.texts
    assert "guessed" not in result.stderr


def test_an_unknown_encoding_stops_the_command(prices):
    result = cellrole("predict", prices, "--encoding", "klingon", status=1)
    assert not result.stdout
    assert "no encoding 'klingon'" in result.stderr
