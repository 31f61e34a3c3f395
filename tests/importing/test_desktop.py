from importing.files import unfallatlas, write

from harness import in_desktop


def test_a_folder_goes_through_the_dialog_onto_the_map(tmp_path):
    (files := tmp_path / "files").mkdir()
    write(files / "2020.csv", [*unfallatlas(40), ["Total", "40"]])
    write(files / "2021.csv", unfallatlas(30, 2021))
    seen = in_desktop("importing/scenario", tmp_path, files=files)
    assert seen["counts"] == [70, 1] and "2020.csv: 40 imported, 1 rejected." in seen["log"]
    assert seen["legend"] == ["Serious injury", "Slight injury"]
    assert seen["comment"] == "Safe severity factor (category)"
