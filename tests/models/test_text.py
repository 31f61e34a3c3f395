"""Times of day, folding, decimal marks and distinct values."""

import datetime

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadrisk.roadrisk_qgis.models.clock import hours, months
from roadrisk.roadrisk_qgis.models.dates import parse_dates
from roadrisk.roadrisk_qgis.models.decimals import both_readings, plain_numbers, votes
from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.folding import caseless, unaccented, unpadded
from roadrisk.roadrisk_qgis.models.ids import group_areas, match_areas
from roadrisk.roadrisk_qgis.models.parsing import Column, SeriesValues
from roadrisk.roadrisk_qgis.models.periods import parse_spans
from roadrisk.roadrisk_qgis.models.time_of_day import hour_of, split_at_time


def categorical(values):
    return Column("Field", SeriesValues(pandas.Series(pandas.Categorical(values))))


@pytest.mark.parametrize(
    ("text", "day", "hour"),
    [
        ("17:30", "", 17.5),
        ("12:15 am", "", 0.25),
        ("3/4/21, 5:30:10 PM", "3/4/21", 17.5),
        ("2019-01-31T08:45:00.5+01:00", "2019-01-31", 8.75),
        ("2019-01-31 99:99", "2019-01-31", None),
        ("2019-01-31 8:00 or so", "2019-01-31", None),
        ("2019-01-31", "2019-01-31", None),
    ],
)
def test_a_text_is_a_day_and_an_hour(text, day, hour):
    assert (split_at_time(text)[0], hour_of(text)) == (day, hour)


def test_folding():
    assert unaccented(caseless("ŁÓDŹ, Straße")) == "lodz, strasse"
    assert [*map(unpadded, ["007", "\u221201.0", "0", "1.5", "A01"])] == [
        "7",
        "-1",
        "0",
        "1.5",
        "A01",
    ]


def test_only_numbers_that_read_one_way_vote():
    assert votes(["0.5", "1,234.5", "2,75", "1,234", "12", "x"]) == (2, 1)


@given(st.lists(st.text("0123456789.,-\n ", max_size=6) | st.sampled_from(["", "0,5", "2.25"])))
def test_the_quick_reading_is_the_only_possible_one(texts):
    if (numbers := plain_numbers(texts)) is not None:
        filled = np.array([bool(text) for text in texts], dtype=bool)
        possible = [one for one in both_readings(texts) if not np.isnan(one[filled]).any()]
        assert possible
        for reading in possible:
            np.testing.assert_array_equal(numbers, reading)


def test_categoricals_are_read_row_for_row():
    late, early = datetime.datetime(2020, 3, 1, 23, 30), datetime.datetime(2020, 3, 1, 6)
    column = categorical([late, None, datetime.datetime(2019, 1, 31), early, late])
    days = ["2020-03-01", "NaT", "2019-01-31", "2020-03-01", "2020-03-01"]
    assert parse_dates(column).astype(str).tolist() == days
    assert parse_spans(column).first.astype(str).tolist() == days
    np.testing.assert_array_equal(hours(column), [23.5, np.nan, 0, 6, 23.5])
    np.testing.assert_array_equal(months(column), [3, np.nan, 1, 3, 3])
    ids = categorical(["b", "01", None, "B", "1", "x"])
    assert group_areas(ids).tolist() == [1, 0, -1, 1, 0, 2]
    assert match_areas(ids, Column("Areas", ["B", 1])).tolist() == [0, 1, -1, 0, 1, -1]


@pytest.mark.parametrize("parse", [parse_dates, parse_spans, hours, months])
def test_a_message_names_the_first_row_with_the_value(parse):
    good = "2019-01-31 10:00"
    with pytest.raises(InputError, match="row 4 has 'soon'"):
        parse(categorical([good, good, "2019-01-31 11:00", "soon", "soon"]))
