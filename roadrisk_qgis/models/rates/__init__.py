"""Bayesian crash rates of areas and periods. Start reading at `model.py`, then `fitting.py`."""
