"""Whether regions can share one kriging model."""
