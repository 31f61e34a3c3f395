"""Roads as segments and junctions, and the crashes on them."""
