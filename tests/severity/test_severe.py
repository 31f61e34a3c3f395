import pytest

from roadrisk.roadrisk_qgis.models.severe import default_severe


@pytest.mark.parametrize(
    ("labels", "counts", "severe"),
    [
        (["slight", "serious", "fatal"], [], [1, 2]),
        (["non-fatal", "fatal", "unknown"], [], [1]),
        (["O", "C", "B", "A", "K"], [], [3, 4]),
        (["class 3", "class 2", "class 1"], [80, 18, 2], [1, 2]),
        (["class 3", "class 2", "class 1"], [50, 48, 2], [2]),
        (["class 0", "class 1"], [55, 45], [1]),
        (["serious", "fatal"], [], [1]),
    ],
)
def test_words_decide_then_rarity_then_the_order(labels, counts, severe):
    assert default_severe(len(labels), labels, counts) == severe


def test_of_classes_that_the_user_ordered_the_last_is_severe():
    assert default_severe(3) == [2]
