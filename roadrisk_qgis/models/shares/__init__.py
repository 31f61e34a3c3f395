"""The shares of victims in each severity class."""
