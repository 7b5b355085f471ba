"""Parents that nothing but the labels shows: the same run of labels comes again below each of them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import pairwise

# The shares that the runs must hold, of the labels that recur and of all labels.
_LEAST_OF_RECURRING, _LEAST_OF_ALL = 0.5, 0.2


def heads_of_runs(names: dict[int, str], headings: Collection[int]) -> dict[int, int]:
    """Give each record that heads a recurring run, with the last row of that run.

    `names` has the label of each row, from the top. Labels are compared within the sections that are opened by the
    headings which occur once.
    """
    rows, counts = list(names), Counter(names.values())
    starts = [index for index, row in enumerate(rows) if row in headings and counts[names[row]] == 1]
    return {
        rows[start + head]: rows[start + last]
        for start, stop in pairwise([0, *starts, len(rows)])
        for head, last in _runs([names[row] for row in rows[start:stop]])
        if rows[start + head] not in headings
    }


def _runs(names: list[str]) -> list[tuple[int, int]]:
    """Give the positions of each run's head and of its last label.

    A run begins with the same two labels each time, and each time after a label that occurs once. In a long list
    of names chance does that too, but then most of the labels that recur lie outside the runs.
    """
    positions = defaultdict(list)
    for index, name in enumerate(names):
        positions[name].append(index)
    recurs = [*(len(positions[name]) > 1 for name in names), False]
    runs: list[tuple[int, int]] = []
    for firsts in positions.values():
        is_headed = len(firsts) > 1 and all(
            index > 0 and not recurs[index - 1] and recurs[index + 1] for index in firsts
        )
        if is_headed and len({names[index + 1] for index in firsts}) == 1:
            runs += ((index - 1, recurs.index(False, index) - 1) for index in firsts)
    n_in_runs = sum(last - head for head, last in runs)
    return runs if n_in_runs >= max(_LEAST_OF_RECURRING * sum(recurs), _LEAST_OF_ALL * len(names)) else []
