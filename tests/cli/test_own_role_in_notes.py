import csv

from tests.harness.processes import cellrole


def test_a_role_of_ones_own_keeps_its_name_in_the_notes(tmp_path):
    (tmp_path / "sales.csv").write_text("Sales by town\n\nTown,Sales\nEly,10\nHull,25\n\nSource: a survey\n", "utf-8")
    labels = tmp_path / "fixes.csv"
    labels.write_text("file,sheet,range,label,base\nsales.csv,,A1,title,\nsales.csv,,A7,source,note\n", "utf-8")
    cellrole("extract", tmp_path / "sales.csv", "--labels", labels, "-o", tmp_path / "tables")
    notes = csv.DictReader((tmp_path / "tables" / "notes.csv").read_text("utf-8-sig").splitlines())
    assert [(row["cell"], row["role"]) for row in notes] == [("A1", "title"), ("A7", "source")]
