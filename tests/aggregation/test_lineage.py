"""What the counts say that they are counts of."""

import pandas
import pytest
import shapely

from roadrisk.roadrisk_qgis.layers.records import stored_record
from roadrisk.roadrisk_qgis.models.lineage import Lineage, Loss, Role
from roadrisk.roadrisk_qgis.reports.accounts import with_accounts
from roadrisk.roadrisk_qgis.reports.document import Report

from harness import ORIGIN, lines, memory_layer, open_layer, points, refusal, run

AREA = shapely.box(*ORIGIN, *ORIGIN + 100)


def notes(**parameters):
    areas = memory_layer("Polygon", [AREA], code=["a"])
    layer = open_layer(run("aggregatecrashes", AREAS=areas, **parameters)["OUTPUT"])
    return Lineage.from_json(stored_record(layer)).fields


@pytest.fixture
def crashes():
    """One a day from 2019 to 2021, of which the first and the last lie outside the area."""
    dates = pandas.date_range("2019-01-01", "2021-12-31").strftime("%Y-%m-%d").tolist()
    dates[500] = None
    places = [(500, 0), *[(5, 5)] * (len(dates) - 2), (500, 0)]
    severity = ["Fatal", "slight"] * (len(dates) // 2)
    return points(places, date=dates, severity=severity, hurt=[2] * len(dates))


def test_counts_have_their_class_dates_years_and_losses(crashes):
    crashes.setSubsetString("hurt > 0")
    found = notes(CRASHES=crashes, DATE="date", START="2020", CLASS="severity", SUM_FIELDS=["hurt"])
    account = found["crashes"].account
    assert account.sources == ("test layer",)
    assert "hurt" in account.filters[0] and account.filters[1] == "they are dated from 2020-01-01"
    assert (account.years, account.duration) == ((2020, 2021), 2)
    assert account.losses == (
        Loss(1, 731, "with a location outside the areas"),
        Loss(1, 731, "with no date"),
    )
    fatal, slight = found["n_fatal"].account, found["n_slight"].account
    assert fatal.filters == (*account.filters, "severity is fatal")
    assert fatal.losses == (Loss(1, 365, "with no date", "crashes of the class fatal"),)
    assert [(loss.count, loss.total) for loss in slight.losses] == [(1, 366)]
    assert (found["n_fatal"].role, found["hurt"].role) == (Role.CRASH_COUNT, Role.VICTIM_COUNT)
    assert found["hurt"].account.weight == "hurt"


def test_only_a_row_that_covers_all_the_time_has_its_duration(crashes):
    yearly = notes(CRASHES=crashes, DATE="date", PERIOD=1)["crashes"].account
    assert (yearly.years, yearly.duration) == ((2019, 2020, 2021), None)
    assert notes(CRASHES=crashes)["crashes"].account.duration == 3


def test_an_earlier_count_keeps_its_account_and_a_weighted_total_is_refused(crashes):
    roads = run(
        "countcrashes",
        ROADS=lines([(0, 5), (50, 5)]),
        CRASHES=crashes,
        FILTER="severity = 'Fatal'",
        WEIGHT="hurt",
    )["OUTPUT"]
    earlier = Lineage.from_json(stored_record(roads)).fields["crashes"].account
    found = notes(CRASHES=roads, COUNT="crashes", SUM_FIELDS=["weighted"])
    assert earlier.filters and earlier.losses and found["crashes"].account == earlier
    assert found["weighted"].role is Role.WEIGHTED_TOTAL
    assert "weighted total" in refusal("aggregatecrashes", CRASHES=roads, COUNT="weighted")


def test_counts_by_class_share_one_sentence(crashes):
    found = notes(CRASHES=crashes, CLASS="severity")
    accounts = {name: found[name].account for name in ("n_slight", "n_fatal")}
    report = with_accounts(
        Report("Title", "Headline", [], False, [], {}), accounts, ["test layer"], {}
    )
    assert report.finding == [
        "Counted: crashes from test layer, 2019 to 2021; in n_slight, where severity is slight; "
        "in n_fatal, where severity is fatal."
    ]
