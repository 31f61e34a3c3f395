"""Agencies' crash files as one layer."""
