from itertools import combinations, product

from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.ranges import Box
from cellrole_converters.readers.draft import Draft

LINES = st.integers(0, 7)
BOXES = st.builds(lambda top, left, down, across: Box(top, left, top + down + 1, left + across + 1), *[LINES] * 4)


def places(box):
    return list(product(range(box[0], box[2]), range(box[1], box[3])))


@given(st.lists(st.tuples(LINES, LINES), min_size=1), st.lists(BOXES, max_size=4))
def test_merges_never_overlap_or_hold_more_than_their_first_cell(cells, boxes):
    draft = Draft(merges=boxes)
    for row, column in cells:
        draft.add(row, column, f"{row} {column}")
    sheet = draft.finish()

    kept = list(zip(sheet.rows.tolist(), sheet.columns.tolist(), strict=True))
    merged = list(map(places, sheet.merges.tolist()))
    assert list(sheet.texts) == [f"{row} {column}" for row, column in sorted(kept)]
    assert not any(set(first) & set(second) for first, second in combinations(merged, 2))
    assert not set(kept) & {place for merge in merged for place in merge[1:]}
    assert set(cells) - set(kept) <= {place for box in boxes for place in places(box)[1:]}
