"""A simulated region whose truth is known."""
