"""Between QGIS layers and arrays: reading, writing and styling."""
