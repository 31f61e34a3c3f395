"""Hotspot maps, by straight lines and along roads."""
