"""Bayesian crash rates by area."""
