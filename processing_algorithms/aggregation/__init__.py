"""Crashes counted by area and period."""
