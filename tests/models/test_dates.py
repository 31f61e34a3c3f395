import calendar
import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadrisk.roadrisk_qgis.models.dates import Period, parse_dates, parse_months
from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.parsing import Column

DATES = st.lists(st.dates(datetime.date(1970, 1, 1), datetime.date(2025, 12, 31)), min_size=1)
SPELLINGS = [
    *["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:59:00+02:00", "%Y-%m-%d 00:30:00.250Z"],
    *["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%m/%d/%y", "%d.%m.%y 7:05"],
    *["%m/%d/%Y 11:05:00 PM", "%d %B %Y", "%d-%b-%y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y"],
]


def read(*values):
    return parse_dates(Column("Field 'date'", values)).tolist()


@settings(derandomize=True, deadline=None)
@given(DATES, st.sampled_from(SPELLINGS))
def test_every_spelling_gives_the_dates_back(dates, spelling):
    dates = [*dates, datetime.date(2019, 1, 31)]
    assert read(*(date.strftime(spelling) for date in dates)) == dates


def test_objects_numbers_and_missing_values():
    day = datetime.date(2019, 1, 31)
    values = [day, datetime.datetime(2019, 1, 31, 23, 59), 20190131, 20190131.0, " 31 JAN 2019 "]
    assert read(*values, None, "", "NULL", float("nan")) == [day] * 5 + [None] * 4
    assert read(None) == [None]


def test_dotted_dates_are_day_first_and_equal_numbers_are_not_ambiguous():
    assert read("01.02.2019") == [datetime.date(2019, 2, 1)]
    assert read("02/02/2019") == [datetime.date(2019, 2, 2)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/01/2019", "01/02/2019"], "row 2 has '01/02/2019', where the day or the month"),
        (["31/01/2019", "01/31/2019"], "row 2 has '01/31/2019', with the month first"),
        (["2019-01-31", "2019-02-30"], "row 2 has '2019-02-30', which is not a date"),
        *(([bad], "not a date") for bad in [2019, 43496, "19-01-31", "9999-12-31", "soon"]),
    ],
)
def test_unclear_dates_are_refused_by_name(values, message):
    with pytest.raises(InputError, match=message):
        read(*values)


def test_months():
    values = [1, 2.0, "03", "APRIL", " may ", "Jun.", "Sept", None]
    np.testing.assert_array_equal(parse_months(Column("m", values)), [1, 2, 3, 4, 5, 6, 9, np.nan])
    with pytest.raises(InputError, match="row 2 has '13', which is not a month"):
        parse_months(Column("m", [12, 13]))


@settings(derandomize=True, deadline=None)
@given(DATES)
def test_periods_agree_with_the_calendar(dates):
    def expected(period, d):
        first, last = min(dates), max(dates)
        monday, in_month = d - datetime.timedelta(d.weekday()), calendar.monthrange(d.year, d.month)
        return {
            Period.WHOLE: (first, (last - first).days + 1, f"{first}/{last}"),
            Period.YEAR: (d.replace(month=1, day=1), 365 + calendar.isleap(d.year), f"{d:%Y}"),
            Period.MONTH: (d.replace(day=1), in_month[1], f"{d:%Y-%m}"),
            Period.WEEK: (monday, 7, f"{d:%G-W%V}"),
            Period.DAY: (d, 1, str(d)),
        }[period]

    days = np.array([*dates, None], "M8[D]")
    for period in Period:
        found = zip(
            period.starts(days).tolist(), period.lengths(days), period.labels(days), strict=True
        )
        assert list(found) == [*(expected(period, date) for date in dates), (None, 0, None)]
