"""Results as figures, HTML and JSON."""
