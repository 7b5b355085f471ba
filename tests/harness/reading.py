"""What the commands wrote, read without Cellrole's own readers."""

import csv


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
