"""What the review page shows of the data sets. `page.js` reads the keys that are written here."""

from collections.abc import Mapping
from typing import Any

from cellrole_converters.datasets.making import Made
from cellrole_converters.tables.table import Column
from cellrole_converters.wording import some_of
from cellrole_converters.writers.review.excerpt import cut

SHOWN_ROWS, _SHOWN_COLUMNS = 8, 30


def data_set_excerpt(first: list[Column], row_count: int) -> dict[str, Any]:
    """Give the first rows of a data set, in the form of a table's excerpt."""
    records = list(range(min(SHOWN_ROWS, len(first[0].values))))
    columns = [
        (at, cut(column.name), column.type, False, list(map(cut, column.texts(records))))
        for at, column in enumerate(first[:_SHOWN_COLUMNS])
    ]
    return {"size": (row_count, len(first)), "records": records, "derived": [False] * len(records), "columns": columns}


def data_set_faults(made: Made, missing: Mapping[str, str]) -> dict[str, Any]:
    """Give the files that are not wholly in the data sets, or do not add up, by what is the matter with them."""
    partly = {table.source.file: f"{table.source.range}: {reason}" for table, reason in reversed(made.misfits.items())}
    files = {
        "Missing from the data set": missing,
        "With tables that do not fit": {file: partly[file] for file in sorted(partly.keys() - missing.keys())},
        "With totals that differ": {file: some_of("total", cells) for file, cells in made.unbalanced.items()},
        "Copies, counted once": {file: f"the same as {first}" for file, first in made.copied_files.items()},
    }
    return {
        "totals": f"{made.totals_in_words()}.",
        "remarks": [*made.unused_examples, *made.open_questions],
        "files": {matter: list(own.items()) for matter, own in files.items() if own},
    }
