import pytest

from cellrole_backend.experiments.paper.preparation import prepare
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from tests.sheets import sheet_of


@pytest.fixture(scope="session")
def labelled():
    def make(file, rows, fold=None, sheet="Sheet"):
        """A title, two headers, and two data cells in each of `rows` rows."""
        cells = [[f"Report {file} {sheet}"], [], ["Item", "Price"], *([f"item {row}", row] for row in range(rows))]
        labels = {"A1": "title", "A3:B3": "header", f"A4:B{rows + 3}": "data"}
        ranges = [LabelledRange(Box.from_a1(box), label) for box, label in labels.items()]
        return LabelledSheet(file, f"hash of {file}", sheet_of(cells), Labels.of(ranges), fold)

    return make


@pytest.fixture(scope="session")
def trial(labelled):
    """A pool of four sheets of 9, 11, 13 and 15 cells."""
    return prepare([labelled(f"file{rows}", rows, fold=int(rows > 2)) for rows in range(2, 7)], seeds=1)[0]
