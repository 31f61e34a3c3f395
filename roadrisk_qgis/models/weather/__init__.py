"""Kriging of weather stations onto roads, areas, crashes and rasters."""
