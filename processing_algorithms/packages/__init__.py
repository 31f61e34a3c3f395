"""Checking and installing the Python packages."""
