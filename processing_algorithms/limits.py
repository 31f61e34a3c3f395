"""How many features an input may have. docs/limits.md lists these, and the models' own limits."""

MOST_FEATURES = 20_000_000
EXCEPTIONS = {
    ("segmentroads", "INPUT"): 10_000_000,
    ("krigeweather", "STATIONS"): 30_000_000,
    ("networkkriging", "INPUT"): 2_000_000,
    ("bayesianrates", "INPUT"): 250_000,
    ("severityshares", "INPUT"): 300_000,
    ("smeed", "INPUT"): 1_000_000,
}


def most_features(tool: str, parameter: str) -> int:
    return EXCEPTIONS.get((tool, parameter), MOST_FEATURES)
