"""Ranked sites (start at `screening.py`) and high-injury corridors (`corridors.py`)."""
