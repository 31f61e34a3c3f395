"""Bayesian models of counts: the built-in and Stan engines, their checks and their scores."""
