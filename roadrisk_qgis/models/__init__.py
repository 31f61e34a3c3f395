"""Statistics and geometry on plain arrays, in metres. Nothing here imports QGIS or Qt."""
