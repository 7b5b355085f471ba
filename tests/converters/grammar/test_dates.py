from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.grammar.dates import DAY_FIRST, read_dates


@given(
    st.lists(st.datetimes(min_value=datetime(1500, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["minutes", "seconds", "milliseconds"]),
)
def test_iso_timestamps_are_read_like_those_with_slashes(moments, precision):
    texts = [moment.isoformat(" ", precision) for moment in moments]
    iso, slashed = read_dates(texts), read_dates([text.replace("-", "/") for text in texts])
    assert iso.days[DAY_FIRST].tolist() == slashed.days[DAY_FIRST].tolist()
    assert not iso.is_order_open


@pytest.mark.parametrize("text", ["2023-02-29", "2024-13-01", "1499-12-31", "2024-01-01 10:60", "2024-01-01 10:00:60"])
def test_one_impossible_iso_date_spoils_the_column(text):
    assert read_dates(["2024-01-01", text]) is None


def test_the_end_of_a_day_is_the_start_of_the_next():
    assert read_dates(["1900-01-01 24:00", "1900-01-02"]).days[DAY_FIRST].tolist() == [3, 3]
