from harness import in_desktop


def test_weather_and_the_regional_check_through_the_dialogs(town, tmp_path):
    inputs = {name: town[name] for name in ("stations", "counts", "areas")}
    seen = in_desktop("weather/scenario", tmp_path, **inputs)
    renderer, report = seen["krigeweather"]
    assert renderer == "graduatedSymbol" and "Kriged snowfall onto 600 features" in report
    renderer, report = seen["stationarity"]
    assert renderer == "categorizedSymbol" and "One model will do for ratio" in report
