"""The size limits, each set above real use. docs/limits.md lists them."""

# Every tool
MAX_FEATURES = 20_000_000
MAX_RASTER_CELLS = 50_000_000
MAX_COVARIATE_CLASSES = 60
MAX_COUNT = 10**9
MAX_TOLERANCE = 500.0
MAX_ENDS_AT_A_PLACE = 1000
MAX_STAN_NUMBERS = 150_000_000

# exampledata
MAX_EXAMPLE_SEGMENTS = 2_000_000
MAX_EXAMPLE_CRASHES = 12_000_000

# importcrashes
MAX_IMPORT_ROWS = 3_000_000
MAX_IMPORT_COLUMNS = 1_000
MAX_IMPORT_CELLS = 150_000_000
MAX_IMPORT_FILE_BYTES = 500_000_000
MAX_IMPORT_BYTES = 4_000_000_000
MAX_IMPORT_FILES = 2_000
"""Sizes are unpacked ones."""

# segmentroads
MAX_SEGMENTS = 10_000_000

# krigeweather
MAX_STATIONS = 3000
MAX_STATION_DAYS = 30_000_000
MAX_WEATHER_ROWS = 20_000_000
MAX_BANDS = 400
MAX_BAND_CELLS = 300_000_000

# aggregatecrashes
MAX_AREA_PERIODS = 5_000_000
MAX_AREA_VERTICES = 250_000_000
"""4 GB of coordinates."""

# regressionkriging and networkkriging
MAX_NEIGHBOURS = 256
MAX_POINTS_FOR_ALL = 5000
MAX_NETWORK_FEATURES = 2_000_000
MAX_PYKRIGE_FEATURES = 2000
"""PyKrige's inversion holds the GIL, and so delays a cancel: 0.5 s at this size, 1.5 s at 3,000."""
MAX_PYKRIGE_PAIRS = 2_000_000_000
"""Features in the fit times raster cells: about five minutes."""

# highinjurynetwork
MAX_WINDOWS = 20_000_000
MAX_STEPS_PER_WINDOW = 200

# bayesianrates
MAX_RATE_ROWS = 250_000
MAX_RATE_AREAS = 100_000
MAX_RATE_COLUMNS = 200

# severityshares
MAX_SHARE_CLASSES = 12
MAX_SHARE_ROWS = 300_000
MAX_SHARE_AREAS = 50_000
MAX_SHARE_COEFFICIENTS = 400

# smeed
MAX_SMEED_ROWS = 1_000_000
MAX_SMEED_GROUPS = 20_000

# severityshap
MAX_SEVERITY_CLASSES = 10
MAX_FACTORS = 60
MAX_FACTOR_CATEGORIES = 250
MAX_SHAP_VALUES = 500_000_000
MAX_ONE_HOT_CELLS = 300_000_000
MAX_DISTRICTS = 50_000
MAX_DISTRICT_VALUES = 10_000_000
MAX_MODEL_BYTES = 500_000_000

_FEATURES = {
    ("segmentroads", "INPUT"): MAX_SEGMENTS,
    ("krigeweather", "STATIONS"): MAX_STATION_DAYS,
    ("networkkriging", "INPUT"): MAX_NETWORK_FEATURES,
    ("bayesianrates", "INPUT"): MAX_RATE_ROWS,
    ("severityshares", "INPUT"): MAX_SHARE_ROWS,
    ("smeed", "INPUT"): MAX_SMEED_ROWS,
}


def most_features(tool: str, parameter: str) -> int:
    """How many features that input may have. It is checked before any of them is read."""
    return _FEATURES.get((tool, parameter), MAX_FEATURES)
