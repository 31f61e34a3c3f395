from packages.made_up import only_from, write_wheel

from harness import in_desktop


def test_the_dialog_says_what_is_missing_why_it_failed_and_when_all_is_there(tmp_path, monkeypatch):
    wheels = write_wheel(tmp_path / "wheels", "rr_first", "1.0").parent
    for name, value in only_from(tmp_path).items():
        monkeypatch.setenv(name, value)
    seen = in_desktop("packages/scenario", tmp_path, wheels=wheels)
    assert seen["before"].startswith("Packages missing: 1 of") and seen["first"] == "rr_first"
    assert "may be offline" in seen["offline"] and seen["stopped"].startswith("Cancelled")
    assert seen["after"].startswith("All packages are present")
    assert len(list(tmp_path.glob("packages/python*/*"))) == 1
