"""Regression kriging: variograms, their fit, prediction and leave-one-out."""
