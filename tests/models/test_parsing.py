import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.parsing import Column


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1", " 2.5 ", "", None, "-3e2", ".5"], [1, 2.5, np.nan, np.nan, -300, 0.5]),
        (["0,25", "1,234"], [0.25, 1.234]),
        (["1,234", "12,345.5"], [1234, 12345.5]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1 234", "1\u00a0234,5", "\u22121"], [1234, 1234.5, -1]),
        (["1.234", "2.000"], [1.234, 2]),
        (["1,234,567", "1,000"], [1234567, 1000]),
    ],
)
def test_spellings_of_numbers(texts, numbers):
    np.testing.assert_array_equal(Column("x", texts).numbers(), numbers)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1", "n/a"], "row 2 has 'n/a', which is not a number"),
        (["1_000"], "not a number"),
        (["12", "1,234"], "decimals or thousands"),
        (["812", "1.844", "2.050", "12.500"], "decimals or thousands"),
        (["0,5", "0.5"], "one decimal mark"),
        ([1.0, np.inf], "not a finite number"),
    ],
)
def test_what_is_not_clearly_a_number_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        Column("x", values).numbers()


@given(st.lists(st.floats(-1e19, 1e19), min_size=1), st.sampled_from(".,"))
def test_numbers_survive_being_text(numbers, mark):
    texts = [repr(number).replace(".", mark) for number in [0.5, *numbers]]
    assert Column("x", texts).numbers()[1:].tolist() == numbers


def test_a_slip_does_not_turn_numbers_into_classes():
    with pytest.raises(InputError, match="'5O'"):
        Column("x", ["30", "50", "5O"]).numbers_or_labels()
    assert Column("x", ["0", "II", "IV", ""]).numbers_or_labels().tolist() == [
        "0",
        "II",
        "IV",
        None,
    ]


def test_another_column_settles_the_decimal_mark():
    assert Column("x", ["1.844"], siblings=[["0,25", "wet"]]).numbers().tolist() == [1844]
    assert Column("x", ["1,844"], siblings=[["0.25", None]]).numbers().tolist() == [1844]


def test_letter_case_and_unicode_form_do_not_make_new_classes():
    labels = Column("x", ["WET", "wet", "wet", "\u00e9", "e\u0301", "\u00e9"]).labels()
    assert labels.tolist() == ["wet"] * 3 + ["\u00e9"] * 3


def test_truths():
    truths = Column("x", [True, 0, 2, None, "false"]).truths()
    np.testing.assert_array_equal(truths, [1, 0, 1, np.nan, 0])
    with pytest.raises(InputError, match="not true or false"):
        Column("x", ["wet"]).truths()
