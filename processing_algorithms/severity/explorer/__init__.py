"""The dock in which to click through a severity analysis."""
